"""Training character models on a corpus."""

import secrets
from functools import cached_property
from os import PathLike
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from stoicgen import limits
from stoicgen.errors import CorpusError, GridError, ModelsError
from stoicgen.generation.ensemble import Ensemble
from stoicgen.store.folder import Arrays, Folder
from stoicgen.store.manifest import CharacterManifest, MemberRecord, Start, WorkRecord
from stoicgen.store.members import Member
from stoicgen.store.specs import CharacterSpec
from stoicgen.store.statistics_files import write_statistics
from stoicgen.text.alphabet import Alphabet
from stoicgen.text.corpus import Corpus
from stoicgen.text.corpus_statistics import CorpusStatistics, gather_statistics
from stoicgen.training.callbacks import Watcher
from stoicgen.training.characters.base_model import default_base, initial_weights, members_to_tune, open_base, with_base
from stoicgen.training.characters.dataset import Dataset
from stoicgen.training.characters.resuming import find_begun_run
from stoicgen.training.characters.sample import sample
from stoicgen.training.characters.sizing import fit_spec, speed_up
from stoicgen.training.grid import Grid, GridMember
from stoicgen.training.task import Task, bigram_bits

STARTS: dict[object, Start] = {None: "default", "scratch": "scratch", "bundled": "bundled"}


class CharacterTask(Task[CharacterSpec, Ensemble]):
    manifest: CharacterManifest
    dataset: Dataset
    closing_seconds = 1.2

    def __init__(
        self,
        corpus: Corpus,
        grid: Grid,
        start_from: str | PathLike[str] | None,
        stored: list[Folder[Any]],
        watcher: Watcher,
    ) -> None:
        self._corpus, self.source = corpus, grid.source
        voices = sorted({work.voice for work in corpus.works if work.voice})
        if len(voices) > limits.VOICES:
            raise CorpusError(f"the corpus has {len(voices):,} voices; the limit is {limits.VOICES:,}")
        start = STARTS.get(start_from, "folder")
        if begun := find_begun_run(stored, corpus.checksum, grid, start):
            run, self.members, self._base = begun
            origin, alphabet, habits = run.origin, Alphabet(run.alphabet), run.habits
        else:
            if start_from is None:
                base = default_base(corpus, self._statistics, grid)
            else:
                base = None if start == "scratch" else open_base(start_from)
            self._base, origin, habits = base, base.manifest.token if base else None, self._statistics.habits
            self.members = members_to_tune(base.manifest.usable_members, grid) if base else list(grid.members)
            alphabet = Alphabet(base.manifest.alphabet) if base else Alphabet()
            alphabet = alphabet.extended(work.text for work in corpus.works)
            if base:
                why = "" if start_from else ", as the text is English (--from scratch declines)"
                watcher.note(f"fine-tuning {start_from or 'the bundled ensemble'}{why}")
        self.manifest = CharacterManifest(
            token=secrets.token_hex(3),
            corpus=corpus.name,
            corpus_checksum=corpus.checksum,
            works=[WorkRecord(name=work.name, characters=len(work.text), voice=work.voice) for work in corpus.works],
            kind=corpus.kind,
            alphabet=alphabet.characters,
            voices=voices,
            habits=habits,
            origin=origin,
            start=start,
        )
        self.dataset = Dataset.of(corpus, alphabet, voices)

    @cached_property
    def _statistics(self) -> CorpusStatistics:
        works = self._corpus.works
        found = gather_statistics([work.text for work in works], self._corpus.kind, [work.voice for work in works])
        if not found.lexicon.words:
            raise CorpusError("the text has no letters in it, so there are no words to learn")
        return found

    def fit(self, member: GridMember, seconds: float | None) -> CharacterSpec:
        for work in member.settings.get("works") or ():
            if work not in self.dataset.work_names:
                known = ", ".join(self.dataset.work_names[:20])
                raise GridError(f'{self.source}: {member.key}.works has "{work}"; the corpus has {known}')
        return fit_spec(member.settings, self.dataset, seconds, self.manifest.habits, tuning=bool(self.manifest.origin))

    def epoch_symbols(self, spec: CharacterSpec) -> int:
        return self.dataset.characters(spec.works)

    def seconds_per_symbol(self, spec: CharacterSpec) -> float:
        return super().seconds_per_symbol(spec) / speed_up(spec)

    def activations(self, spec: CharacterSpec) -> int:
        each = 30 * spec.units * spec.layers + 4 * len(self.dataset.alphabet) + 8 * spec.embedding
        return spec.batch * spec.window * each + self.dataset.characters()

    def check_destination(self, out: Path) -> None:
        if self._base and out.resolve() == self._base.path.resolve():
            raise ModelsError(f"{out} is where fine-tuning starts from; choose another --out")

    def write_files(self, folder: Folder[CharacterManifest]) -> None:
        found = self._statistics
        del self._statistics  # on a large corpus, the workers need its memory
        write_statistics(folder, with_base(found, self._base) if self._base else found)

    def can_start(self, member: MemberRecord[CharacterSpec]) -> bool:
        return self._base is not None or self.manifest.origin is None

    def initial_weights(self, member: MemberRecord[CharacterSpec]) -> Arrays:
        if self._base is None:
            return {}
        return initial_weights(self._base, member.name, self.dataset.alphabet, self.manifest.voices)

    def sample(self, folder: Folder[CharacterManifest], member: MemberRecord[CharacterSpec]) -> str:
        return sample(
            Member(member.name, member.spec, folder.read_weights(member)), self.dataset.alphabet, self._corpus
        )

    def baseline_bits(self) -> float:
        lanes = self.dataset.validation
        return bigram_bits(self.dataset.training, lanes.targets[lanes.counted], len(self.dataset.alphabet))

    def finish(self, folder: Folder[Any]) -> Ensemble:
        return Ensemble.load(folder.path)

    def validation_works(self) -> dict[str, NDArray[np.bool_]]:
        works = np.repeat(self.dataset.validation_works, self.dataset.validation.counted.sum(axis=1))
        return {self.dataset.work_names[work]: works == work for work in np.unique(works)}
