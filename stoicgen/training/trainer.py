"""The trainer: a corpus or sentence pairs and a grid in; an ensemble or a translator out."""

import time
from collections.abc import Sequence
from contextlib import closing
from os import PathLike
from pathlib import Path
from typing import TYPE_CHECKING, Any, Generic, overload

from stoicgen.errors import GridError, UsageError
from stoicgen.store.folder import Folder
from stoicgen.store.manifest import MemberRecord, TaskName
from stoicgen.text.corpus import Corpus
from stoicgen.training import outcome
from stoicgen.training.backends import Backend
from stoicgen.training.backends.local import LocalBackend
from stoicgen.training.callbacks import Watcher, require
from stoicgen.training.characters.dataset import check_size
from stoicgen.training.destination import is_same_member, locked, open_run, own_folder, stored_runs, take_over
from stoicgen.training.grid import Grid, choose_budget
from stoicgen.training.schedule.budget import plan_members
from stoicgen.training.schedule.scheduler import Scheduler
from stoicgen.training.task import Result, Task
from stoicgen.translation.pairs import Pairs

if TYPE_CHECKING:
    from stoicgen.generation.ensemble import Ensemble
    from stoicgen.translation.translator import Translator

GridLike = Grid | dict[str, Any] | str | PathLike[str] | None


class Trainer(Generic[Result]):
    @overload
    def __init__(self: "Trainer[Ensemble]", corpus: Corpus, grid: GridLike = None, **options: Any) -> None: ...

    @overload
    def __init__(self: "Trainer[Translator]", corpus: Pairs, grid: GridLike = None, **options: Any) -> None: ...

    def __init__(  # type: ignore[misc]
        self,
        corpus: Corpus | Pairs,
        grid: GridLike = None,
        *,
        minutes: float | None = None,
        epochs: float | None = None,
        halving: bool = False,
        cluster: Any = None,
        tensorboard: bool = False,
        start_from: str | PathLike[str] | None = None,
        validation: Pairs | None = None,
        examples: Sequence[str] = (),
    ) -> None:
        """The grid may also be what `Grid.read` or `Grid.from_dict` takes. `minutes` or `epochs` overrides its budget.

        `cluster` is the address of a Dask scheduler, or a Dask cluster object.
        For a corpus, `start_from` is a folder, "bundled" or "scratch". For pairs, `validation` replaces the pairs that
        would be split off, and `examples` are source sentences to hold out and to show.
        """
        if not isinstance(corpus, Corpus | Pairs):
            raise UsageError(f"the corpus is a {type(corpus).__name__}; pass Corpus.read(path), or Pairs.read(path)")
        task: TaskName = "characters" if isinstance(corpus, Corpus) else "translation"
        if isinstance(corpus, Corpus):
            check_size(corpus)
        if (validation or examples) if task == "characters" else start_from:
            raise UsageError("start_from is for a Corpus, and validation and examples are for Pairs")
        if grid is None or isinstance(grid, str | PathLike):
            grid = Grid.read(grid or "default", task)
        self._grid = grid if isinstance(grid, Grid) else Grid.from_dict(grid, task=task)
        if self._grid.task != task:
            raise GridError(f'{self._grid.source} was read for {self._grid.task}; read it with task="{task}"')
        if tensorboard:
            require("tensorboard", "TensorBoard", extra="tensorboard")
        if cluster is not None:
            require("distributed", "Dask", extra="cluster")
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
        with closing(self._backend(watcher)) as backend:
            # Imported here, so that the workers are already starting.
            from stoicgen.training.recorder import Recorder
            from stoicgen.training.session import Session

            stored = stored_runs(None if out is None else Path(out), replace)
            task, cores = self._task(stored, watcher), backend.cores()
            records = plan_members(task, self._budget, cores, self._halving, backend.memory())
            path = own_folder(stored, task.manifest, task.members) if out is None else Path(out)
            task.check_destination(path)
            with locked(path):
                folder = open_run(path, task.manifest, task.members, replace)
                if not folder.manifest.checksums:
                    task.write_files(folder)
                members = _merge_members(folder, records, task, watcher)
                recorder = Recorder(folder, task, watcher, self._tensorboard)
                scheduler = Scheduler(members, task, self._budget, cores, self._halving, started)
                if scheduler.members:
                    Session(task, scheduler, backend, recorder, watcher).run()
                backend.close()
                outcome.explain(folder, list(scheduler.members.values()), task, watcher)
                take_over(folder)
                result: Result = task.finish(folder)
                return result

    def _task(self, stored: list[Folder[Any]], watcher: Watcher) -> Task[Any, Any]:
        if isinstance(self._corpus, Corpus):
            from stoicgen.training.characters.task import CharacterTask

            return CharacterTask(self._corpus, self._grid, self._start_from, stored, watcher)
        from stoicgen.training.translators.task import TranslationTask

        return TranslationTask(self._corpus, self._validation, self._examples, self._grid, stored, watcher)

    def _backend(self, watcher: Watcher) -> Backend:
        if self._cluster is None:
            return LocalBackend(len(self._grid.members), watcher.note)
        from stoicgen.training.backends.dask import DaskBackend

        return DaskBackend(self._cluster, watcher.note)


def _merge_members(
    folder: Folder[Any], records: list[MemberRecord[Any]], task: Task[Any, Any], watcher: Watcher
) -> list[MemberRecord[Any]]:
    """Keep the stored members, bar failed ones that the grid has since changed; add the new. Gives those to train."""
    settings, kept = {member.name: member.settings for member in task.members}, {}
    for member in folder.manifest.members:
        if is_same_member(member, settings.get(member.name)):
            member.requested, kept[member.name] = settings[member.name], member
        else:
            folder.delete_member(member)
    folder.manifest.members = [*kept.values(), *(record for record in records if record.name not in kept)]
    trainable = []
    for member in folder.manifest.members:
        if member.bits is not None or task.can_start(member):
            trainable.append(member)
        elif member.status != "stopped":
            member.status, member.problem = "stopped", "it had not begun, and its base model is no longer there"
            watcher.note(f"{member.name} is left out: {member.problem}")
            folder.write_manifest()
    return trainable
