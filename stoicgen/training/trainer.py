"""The trainer: a corpus or sentence pairs and a grid in; an ensemble or a translator out."""

import time
from collections.abc import Sequence
from contextlib import closing
from os import PathLike
from pathlib import Path
from typing import TYPE_CHECKING, Any, Generic, overload

from stoicgen.errors import GridError, TrainingError, UsageError
from stoicgen.store.folder import Folder
from stoicgen.store.manifest import MemberRecord, TaskName
from stoicgen.text.corpus import Corpus
from stoicgen.training.characters.task import CharacterTask, check_size
from stoicgen.training.destination import locked, open_run, own_folder, take_over
from stoicgen.training.grid import Grid, choose_budget
from stoicgen.training.machines import LocalSite, Site
from stoicgen.training.plan import Plan
from stoicgen.training.recorder import require_tensorboard
from stoicgen.training.sitting import Sitting
from stoicgen.training.task import Result, Task
from stoicgen.training.watcher import Watcher
from stoicgen.translation.pairs import Pairs

if TYPE_CHECKING:
    from stoicgen.generation.ensemble import Ensemble
    from stoicgen.translation.translator import Translator


class Trainer(Generic[Result]):
    @overload
    def __init__(self: "Trainer[Ensemble]", corpus: Corpus, grid: Grid | None = None, **options: Any) -> None: ...

    @overload
    def __init__(self: "Trainer[Translator]", corpus: Pairs, grid: Grid | None = None, **options: Any) -> None: ...

    def __init__(  # type: ignore[misc]
        self,
        corpus: Corpus | Pairs,
        grid: Grid | None = None,
        *,
        minutes: float | None = None,
        epochs: float | None = None,
        halving: bool = False,
        cluster: str | None = None,
        tensorboard: bool = False,
        start_from: str | PathLike[str] | None = None,
        validation: Pairs | None = None,
        examples: Sequence[str] = (),
    ) -> None:
        """`minutes` or `epochs` overrides the grid's budget, and `cluster` is the address of a Dask scheduler.

        For a corpus, `start_from` is a folder, "bundled" or "scratch". For pairs, `validation` replaces the pairs that
        would be split off, and `examples` are source sentences to hold out and to show.
        """
        task: TaskName = "characters" if isinstance(corpus, Corpus) else "translation"
        if isinstance(corpus, Corpus):
            check_size(corpus)
        if (validation or examples) if task == "characters" else start_from:
            raise UsageError("start_from is for a Corpus, and validation and examples are for Pairs")
        self._grid = grid or Grid.read(task=task)
        if self._grid.task != task:
            raise GridError(f'{self._grid.source} was read for {self._grid.task}; read it with task="{task}"')
        if tensorboard:
            require_tensorboard()
        self._corpus, self._start_from, self._validation = corpus, start_from, validation
        self._examples = [examples] if isinstance(examples, str) else examples
        self._budget = choose_budget(minutes, epochs) or self._grid.budget
        self._halving, self._cluster, self._tensorboard = halving, cluster, tensorboard

    def train(
        self,
        out: str | PathLike[str] | None = None,
        *,
        replace: bool = False,
        watcher: Watcher | None = None,
        started: float | None = None,
    ) -> Result:
        """Train, or go on training, the run in `out`: by default, a folder of its own under ./models.

        A budget in minutes counts from `started`, on `time.monotonic`'s clock: by default, from now.
        """
        started = time.monotonic() if started is None else started
        watcher = watcher or Watcher()
        with closing(self._site()) as site:
            task = self._task(watcher)
            plan = Plan(self._budget, task, sum(machine.cores for machine in site.machines()), self._halving)
            records = plan.records(self._grid.source)
            try:
                path = own_folder(task.manifest, task.members) if out is None else Path(out)
                task.check_destination(path)
                with locked(path):
                    folder = open_run(path, task.manifest, task.members, replace)
                    task.settle_in(folder)
                    _merge_members(folder, records, {member.name: member.settings for member in task.members})
                    Sitting(folder, plan, watcher, self._tensorboard).run(site, started)
                    site.close()
                    if not folder.manifest.usable_members:
                        problems = (f"{member.name} {member.problem}" for member in folder.manifest.members[:3])
                        raise TrainingError(f"no member could be trained: {'; '.join(problems)}")
                    take_over(folder)
                    result: Result = task.finish(folder)
                    return result
            except OSError as error:
                raise TrainingError(
                    f"can't write {error.filename or out or 'the models'}: {error.strerror}. "
                    "What was saved is safe: mend that, and the same command resumes"
                ) from error

    def _task(self, watcher: Watcher) -> Task[Any, Any]:
        if isinstance(self._corpus, Corpus):
            return CharacterTask(self._corpus, self._grid, self._start_from, watcher)
        from stoicgen.training.translators.task import TranslationTask

        return TranslationTask(self._corpus, self._validation, self._examples, self._grid, watcher)

    def _site(self) -> Site:
        if self._cluster is None:
            return LocalSite()
        from stoicgen.training.cluster import Cluster

        return Cluster(self._cluster)


def _merge_members(folder: Folder[Any], records: list[MemberRecord[Any]], settings: dict[str, object]) -> None:
    """Keep the stored members, bar failed ones that the grid has since changed, and add the new."""
    kept = [member for member in folder.manifest.members if settings.get(member.name) == member.requested]
    names = {member.name for member in kept}
    for member in folder.manifest.members:
        if member.name not in names:
            folder.delete_member(member)
    folder.manifest.members = kept + [record for record in records if record.name not in names]
