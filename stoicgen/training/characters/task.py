"""Training character models on a corpus."""

import dataclasses
import secrets
from os import PathLike
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from stoicgen import limits
from stoicgen.errors import CorpusError, GridError, ModelsError
from stoicgen.generation.ensemble import Ensemble
from stoicgen.store.folder import Arrays, Folder
from stoicgen.store.manifest import CharacterManifest, MemberRecord, WorkRecord
from stoicgen.store.specs import CharacterSpec
from stoicgen.store.survey_files import read_survey, write_survey
from stoicgen.text.alphabet import Alphabet
from stoicgen.text.corpus import Corpus
from stoicgen.text.phrases import Phrases
from stoicgen.text.survey import sorted_set, survey
from stoicgen.training.characters.dataset import Dataset
from stoicgen.training.characters.origin import choose_origin, initial_weights, members_to_tune
from stoicgen.training.characters.sizing import fit_spec, seconds_per_character
from stoicgen.training.grid import Grid, GridMember
from stoicgen.training.task import Task
from stoicgen.training.watcher import Watcher

LEAST_CHARACTERS = {"prose": 2_000, "verse": 2_000, "items": 500}


def check_size(corpus: Corpus) -> None:
    if corpus.characters < (least := LEAST_CHARACTERS[corpus.kind]):
        raise CorpusError(
            f"the text has {corpus.characters:,} characters, too few to learn from; "
            f"it needs at least {least:,}, and does far better with {least * 10:,}"
        )


class CharacterTask(Task[CharacterSpec, Ensemble]):
    manifest: CharacterManifest
    dataset: Dataset
    closing_seconds = 1.2

    def __init__(self, corpus: Corpus, grid: Grid, start_from: str | PathLike[str] | None, watcher: Watcher) -> None:
        works = corpus.works
        self._source = grid.source
        self._survey = survey([work.text for work in works], corpus.kind, [work.voice for work in works])
        if not self._survey.lexicon.words:
            raise CorpusError("the text has no letters in it, so there are no words to learn")
        voices = sorted({work.voice for work in works if work.voice})
        if len(voices) > limits.VOICES:
            raise CorpusError(f"the corpus has {len(voices):,} voices; the limit is {limits.VOICES:,}")
        self._origin = origin = choose_origin(start_from, corpus, self._survey, grid)
        self.members = members_to_tune(origin, grid) if origin else list(grid.members)
        alphabet = (Alphabet(origin.manifest.alphabet) if origin else Alphabet()).extended(work.text for work in works)
        self.manifest = CharacterManifest(
            token=secrets.token_hex(3),
            corpus=corpus.name,
            corpus_checksum=corpus.checksum,
            works=[WorkRecord(name=work.name, characters=len(work.text), voice=work.voice) for work in works],
            kind=corpus.kind,
            alphabet=alphabet.characters,
            voices=voices,
            habits=self._survey.habits,
            origin=origin.manifest.token if origin else None,
        )
        self.dataset = Dataset.of(corpus, alphabet, voices)
        if origin:
            why = "" if start_from else ", as the text is small and English (--from scratch declines)"
            watcher.note(f"fine-tuning {start_from or 'the bundled ensemble'}{why}")
            # A fine-tuned member could recite either corpus, so the copy check holds both.
            runs = sorted_set(np.concatenate([self._survey.phrases.runs, read_survey(origin).phrases.runs]))
            self._survey = dataclasses.replace(self._survey, phrases=Phrases(self._survey.phrases.pairs, runs))

    def fit(self, member: GridMember, seconds: float | None) -> CharacterSpec:
        for work in member.settings.get("works") or ():
            if work not in self.dataset.work_names:
                known = ", ".join(self.dataset.work_names[:20])
                raise GridError(f'{self._source}: {member.key}.works has "{work}"; the corpus has {known}')
        return fit_spec(member.settings, self.dataset, seconds, self.manifest.habits, tuning=self._origin is not None)

    def epoch_symbols(self, spec: CharacterSpec) -> int:
        return self.dataset.characters(spec.works)

    def seconds_per_symbol(self, spec: CharacterSpec) -> float:
        return seconds_per_character(spec, len(self.dataset.alphabet))

    def activations(self, spec: CharacterSpec) -> int:
        each = 30 * spec.units * spec.layers + 4 * len(self.dataset.alphabet) + 8 * spec.embedding
        return spec.batch * spec.window * each + self.dataset.characters()

    def check_destination(self, out: Path) -> None:
        if self._origin and out.resolve() == self._origin.path.resolve():
            raise ModelsError(f"{out} is where fine-tuning starts from; choose another --out")

    def settle_in(self, folder: Folder[CharacterManifest]) -> None:
        if not folder.manifest.checksums:
            write_survey(folder, self._survey)
        del self._survey  # on a large corpus, the workers need its memory

    def initial_weights(self, member: MemberRecord[CharacterSpec]) -> Arrays:
        if self._origin is None:
            return {}
        return initial_weights(self._origin, member.name, self.dataset.alphabet, self.manifest.voices)

    def finish(self, folder: Folder[Any]) -> Ensemble:
        return Ensemble.load(folder.path)

    def validation_works(self) -> dict[str, NDArray[np.bool_]]:
        works = np.repeat(self.dataset.validation_works, self.dataset.validation.counted.sum(axis=1))
        return {self.dataset.work_names[work]: works == work for work in np.unique(works)}
