"""The trainer: a corpus and a grid in, an ensemble out."""

import dataclasses
import secrets
import time
from contextlib import closing
from os import PathLike
from pathlib import Path

import numpy as np

from stoicgen import limits
from stoicgen.errors import CorpusError, ModelsError, TrainingError
from stoicgen.generation.ensemble import Ensemble
from stoicgen.machine import usable_cores
from stoicgen.store.folder import Folder
from stoicgen.store.manifest import Manifest, MemberRecord, WorkRecord
from stoicgen.text.alphabet import Alphabet
from stoicgen.text.corpus import Corpus
from stoicgen.text.phrases import Phrases
from stoicgen.text.survey import Survey, sorted_set, survey
from stoicgen.training.dataset import Dataset
from stoicgen.training.destination import locked, open_run, own_folder, take_over
from stoicgen.training.grid import Grid, choose_budget
from stoicgen.training.jobs import Failed, Job, Progress
from stoicgen.training.origin import choose_origin, initial_weights, members_to_tune
from stoicgen.training.plan import Plan
from stoicgen.training.pool import Pool
from stoicgen.training.recorder import Recorder, require_tensorboard

LEAST_CHARACTERS = {"prose": 2_000, "verse": 2_000, "items": 500}
CHECKPOINT_SECONDS = 20
CLOSING_SECONDS = 1.2  # of a budget in minutes, kept for loading the result and showing a sample


class Watcher:
    """Told how training goes. This one ignores it all; override what you need."""

    def note(self, message: str) -> None: ...

    def begin(self, members: list[MemberRecord], deadline: float | None) -> None:
        """The records change as training goes on. The deadline is on `time.monotonic`'s clock."""

    def progress(self, member: MemberRecord, progress: Progress) -> None: ...


class Trainer:
    def __init__(
        self,
        corpus: Corpus,
        grid: Grid | None = None,
        *,
        minutes: float | None = None,
        epochs: float | None = None,
        start_from: str | PathLike[str] | None = None,
        tensorboard: bool = False,
    ) -> None:
        """`minutes` or `epochs` overrides the grid's budget. `start_from` is a folder, "bundled" or "scratch"."""
        if corpus.characters < (least := LEAST_CHARACTERS[corpus.kind]):
            raise CorpusError(
                f"the text has {corpus.characters:,} characters, too few to learn from; "
                f"it needs at least {least:,}, and does far better with {least * 10:,}"
            )
        if tensorboard:
            require_tensorboard()
        self._corpus = corpus
        self._grid = grid or Grid.read()
        self._budget = choose_budget(minutes, epochs) or self._grid.budget
        self._start_from = start_from
        self._tensorboard = tensorboard

    def train(
        self,
        out: str | PathLike[str] | None = None,
        *,
        replace: bool = False,
        watcher: Watcher | None = None,
        started: float | None = None,
    ) -> Ensemble:
        """Train, or go on training, the run in `out`: by default, a folder of its own under ./models.

        A budget in minutes counts from `started`, on `time.monotonic`'s clock: by default, from now.
        """
        started = time.monotonic() if started is None else started
        watcher = watcher or Watcher()
        corpus = self._corpus
        counted = survey([work.text for work in corpus.works], corpus.kind, [work.voice for work in corpus.works])
        if not counted.lexicon.words:
            raise CorpusError("the text has no letters in it, so there are no words to learn")
        origin = choose_origin(self._start_from, corpus, counted, self._grid)
        members = members_to_tune(origin, self._grid) if origin else list(self._grid.members)
        wanted = self._manifest(counted, origin)
        plan = Plan(self._budget, Dataset.of(corpus, Alphabet(wanted.alphabet), wanted.voices), usable_cores())
        records = plan.records(members, wanted, self._grid.source)
        if origin:
            if out is not None and Path(out).resolve() == origin.path.resolve():
                raise ModelsError(f"{out} is where fine-tuning starts from; choose another --out")
            why = "" if self._start_from else ", as the text is small and English (--from scratch declines)"
            watcher.note(f"fine-tuning {self._start_from or 'the bundled ensemble'}{why}")
            counted = _with_runs_of(origin, counted)

        try:
            path = own_folder(wanted, members) if out is None else Path(out)
            with locked(path):
                folder = open_run(path, wanted, members, replace)
                if not folder.manifest.checksums:
                    folder.write_survey(counted)
                del counted  # on a large corpus, the workers need its memory
                _merge_members(folder, records, {member.name: member.settings for member in members})
                self._run(folder, plan, origin, watcher, started)
                if not folder.manifest.usable_members:
                    problems = (f"{member.name} {member.problem}" for member in folder.manifest.members[:3])
                    raise TrainingError(f"no member could be trained: {'; '.join(problems)}")
                take_over(folder)
        except OSError as error:
            raise TrainingError(
                f"can't write {error.filename or out or 'the models'}: {error.strerror}. "
                "What was saved is safe: mend that, and the same command resumes"
            ) from error
        return Ensemble.load(path)

    def _manifest(self, counted: Survey, origin: Folder | None) -> Manifest:
        works = self._corpus.works
        voices = sorted({work.voice for work in works if work.voice})
        if len(voices) > limits.VOICES:
            raise CorpusError(f"the corpus has {len(voices):,} voices; the limit is {limits.VOICES:,}")
        alphabet = Alphabet(origin.manifest.alphabet) if origin else Alphabet()
        return Manifest(
            token=secrets.token_hex(3),
            corpus=self._corpus.name,
            corpus_checksum=self._corpus.checksum,
            works=[WorkRecord(name=work.name, characters=len(work.text), voice=work.voice) for work in works],
            kind=self._corpus.kind,
            alphabet=alphabet.extended(work.text for work in works).characters,
            voices=voices,
            habits=counted.habits,
            origin=origin.manifest.token if origin else None,
        )

    def _run(self, folder: Folder, plan: Plan, origin: Folder | None, watcher: Watcher, started: float) -> None:
        manifest, dataset = folder.manifest, plan.dataset
        owed = plan.owed(manifest.members)
        if not owed:
            more = any(member.status == "finished" for member in manifest.members)
            why = "a larger budget continues it" if more else "its members have learned all that this text can teach"
            watcher.note(f"{folder.path} is already finished; {why}")
            return
        members = {member.name: member for member in manifest.members if member.name in owed}
        recorder = Recorder(folder, dataset, self._tensorboard)
        folder.write_manifest()

        def job(name: str, seconds: float | None) -> Job:
            member = members[name]
            checkpoint = folder.read_checkpoint(member)
            weights = None
            if checkpoint is None and member.bits_per_char is not None:
                weights = folder.read_weights(member)  # its checkpoint was deleted to save space
            elif checkpoint is None and origin:
                weights = initial_weights(origin, name, dataset.alphabet, manifest.voices)
            return Job(
                member.spec, member.standing, seconds, CHECKPOINT_SECONDS, member.bits_per_char, checkpoint, weights
            )

        workers = plan.workers(list(members.values()))
        is_timed = self._budget.unit == "minutes"
        deadline = started + 60 * self._budget.amount - CLOSING_SECONDS if is_timed else None
        verb = "resuming" if any(member.standing.characters for member in members.values()) else "training"
        expected = "" if is_timed else f": expect about {_duration(max(sum(owed.values()) / workers, *owed.values()))}"
        watcher.note(f"{verb} {', '.join(list(owed)[:8])} in {folder.path}, on a budget of {self._budget}{expected}")
        with closing(Pool(workers, plan.cores)) as pool:
            watcher.begin(manifest.members, deadline)
            for name, event in pool.run(dataset, owed, deadline, job):
                recorder.record(members[name], event)
                if isinstance(event, Progress):
                    watcher.progress(members[name], event)
                elif isinstance(event, Failed):
                    watcher.note(f"{name} is left out: {event.problem}")
        if late := sum(member.status == "unfinished" for member in members.values()):
            watcher.note(f"time ran out before {late} member(s) could start; the same command trains them")


def _merge_members(folder: Folder, records: list[MemberRecord], settings: dict[str, object]) -> None:
    """Keep the stored members, bar failed ones that the grid has since changed, and add the new."""
    kept = [member for member in folder.manifest.members if settings.get(member.name) == member.requested]
    names = {member.name for member in kept}
    for member in folder.manifest.members:
        if member.name not in names:
            folder.delete_member(member)
    folder.manifest.members = kept + [record for record in records if record.name not in names]


def _with_runs_of(origin: Folder, counted: Survey) -> Survey:
    """A fine-tuned member could recite either corpus, so the copy check holds both."""
    runs = sorted_set(np.concatenate([counted.phrases.runs, origin.read_survey().phrases.runs]))
    return dataclasses.replace(counted, phrases=Phrases(counted.phrases.pairs, runs))


def _duration(seconds: float) -> str:
    return f"{seconds / 3600:.1f} hours" if seconds > 5400 else f"{max(1, round(seconds / 60))} min"
