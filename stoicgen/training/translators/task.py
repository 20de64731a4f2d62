"""Training translators on sentence pairs."""

import secrets
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from pathlib import Path
from typing import Any, get_args

import numpy as np

from stoicgen import limits
from stoicgen.errors import CorpusError, GridError
from stoicgen.store.folder import Arrays, Folder
from stoicgen.store.manifest import CONSENSUS, MemberRecord, TranslationManifest
from stoicgen.store.specs import TranslatorSpec
from stoicgen.text.corpus_statistics import find_abbreviations
from stoicgen.training.callbacks import Watcher
from stoicgen.training.destination import VECTORS_FINGERPRINT, member_difference
from stoicgen.training.grid import Grid, GridMember
from stoicgen.training.task import Task, bigram_bits
from stoicgen.training.translators.dataset import Encoded, PairDataset, Sentences, split_pairs
from stoicgen.training.translators.sizing import fit_spec
from stoicgen.translation.lines import tidy
from stoicgen.translation.pairs import Pair, Pairs, checksum
from stoicgen.translation.tokenisers import END, Side, Tokeniser, learn_tokeniser
from stoicgen.translation.translator import Translator, read_tokeniser, tokeniser_file
from stoicgen.translation.vectors import Vectors, fingerprint, read_vectors

LEAST_PAIRS = 50
EXAMINED_PAIRS, EXAMINED_MEMBERS = 1_000, 8  # for the BLEU that closes a run
SIDES: tuple[Side, ...] = get_args(Side)


class TranslationTask(Task[TranslatorSpec, Translator]):
    manifest: TranslationManifest
    dataset: PairDataset
    closing_seconds = 8

    def __init__(
        self,
        pairs: Pairs,
        validation: Pairs | None,
        examples: Sequence[str],
        grid: Grid,
        stored: list[Folder[Any]],
        watcher: Watcher,
    ) -> None:
        self._grid, self._watcher, self.source = grid, watcher, grid.source
        self._vector_files = {each.name: path for each in grid.members if (path := each.settings.get("vectors"))}
        self._vectors: dict[str, Vectors] = {}
        self.members = self._without_paths(grid.members)
        self._training, self._validation = split_pairs(pairs.rows, validation.rows if validation else None, examples)
        if len(self._training) < LEAST_PAIRS:
            raise CorpusError(
                f"{len(self._training)} pairs are left to train on, too few to learn from; "
                f"it needs at least {LEAST_PAIRS}, and does far better with 10,000"
            )
        sides = list(zip(*self._training, strict=True))
        corpus_checksum = checksum(self._training, self._validation, [("", grid.tokens.model_dump_json())])
        self._tokenisers = self._stored_tokenisers(stored, corpus_checksum)
        if not self._tokenisers:
            with ThreadPoolExecutor(len(SIDES)) as pool:
                self._tokenisers = list(pool.map(learn_tokeniser, sides, [grid.tokens] * 2, SIDES))
        source_vocabulary, target_vocabulary = map(len, self._tokenisers)
        self.dataset = PairDataset(
            source_vocabulary, target_vocabulary, self._encoded(self._training), self._encoded(self._validation)
        )
        training = self.dataset.training
        self.manifest = TranslationManifest(
            token=secrets.token_hex(3),
            corpus=pairs.name,
            corpus_checksum=corpus_checksum,
            tokens=grid.tokens,
            source_vocabulary=source_vocabulary,
            target_vocabulary=target_vocabulary,
            training_pairs=len(training),
            validation_pairs=len(self.dataset.validation),
            longest_source=int(np.percentile(training.sources.lengths, 99.9)) + 2,
            length_ratio=round(len(training.targets.tokens) / len(training.sources.tokens), 3),
            abbreviations=find_abbreviations("\n".join(sides[0][:: len(sides[0]) // 30_000 + 1])),
            beam=grid.beam,
            examples=list(map(tidy, examples)) or [self._validation[0][0]],
        )
        repeats = len(pairs) - len(self._training) - (0 if validation else len(self._validation))
        skipped = {
            "whose source is held out": repeats,
            f"over {limits.PAIR_TOKENS} tokens long": len(self._training) - len(training),
        }
        watcher.note(
            f"{len(training):,} pairs to train on and {len(self.dataset.validation):,} to validate on, in "
            f"{source_vocabulary:,} and {target_vocabulary:,} {grid.tokens.unit}"
            + "".join(f"; skipped {count:,} {why}" for why, count in skipped.items() if count)
        )
        watcher.note(f"example: {self.manifest.examples[0]}")

    def fit(self, member: GridMember, seconds: float | None) -> TranslatorSpec:
        settings = {key: value for key, value in member.settings.items() if key != VECTORS_FINGERPRINT}
        where = f"{self.source}: {member.key}"
        if path := self._vector_files.get(member.name):
            width = self._vectors_in(path).table.shape[1]
            if settings.get("source_embedding", width) != width:
                raise GridError(f"{where}.source_embedding must be {width}, the width of {path}; leave it out")
            settings = settings | {"source_embedding": width}
        spec = fit_spec(settings, self.dataset, seconds)
        for parts, what in ((len(spec.directions), "directions"), (spec.heads if spec.attention else 1, "heads")):
            if spec.units % parts:
                raise GridError(f"{where}.units is {spec.units}; expected a multiple of its {parts} {what}")
        return spec

    def epoch_symbols(self, spec: TranslatorSpec) -> int:
        return len(self.dataset.training.targets.tokens)

    def activations(self, spec: TranslatorSpec) -> int:
        tokens = self.epoch_symbols(spec)
        each = 30 * spec.units * (spec.layers + spec.encoder_layers) + 4 * self.dataset.target_vocabulary
        return spec.batch * tokens // len(self.dataset.training) * each + 2 * tokens

    def write_files(self, folder: Folder[TranslationManifest]) -> None:
        folder.write_files(
            {tokeniser_file(side): each.model for side, each in zip(SIDES, self._tokenisers, strict=True)}
        )

    def initial_weights(self, member: MemberRecord[TranslatorSpec]) -> Arrays:
        if not member.spec.vectors:
            return {}
        vectors = self._vectors_in(self._vector_files[member.name])
        table = np.random.default_rng(member.spec.random_seed).normal(size=vectors.table.shape)
        found = vectors.table[vectors.found]
        table[vectors.found] = found / np.sqrt(np.mean(found**2))  # wider than a random start: they are worth keeping
        return {"source": table}

    def sample(self, folder: Folder[TranslationManifest], member: MemberRecord[TranslatorSpec]) -> str:
        return Translator(folder, [member.name]).translate(self.manifest.examples[0], beam=1)

    def baseline_bits(self) -> float:
        dataset = self.dataset
        return bigram_bits(
            dataset.training.targets.tokens, dataset.validation.targets.tokens, dataset.target_vocabulary
        )

    def finish(self, folder: Folder[TranslationManifest]) -> Translator:
        from stoicgen.translation.metrics import MetricsCalculator

        manifest = folder.manifest
        manifest.beam, manifest.examples = self.manifest.beam, self.manifest.examples
        translator = Translator(folder)
        sources, references = zip(*self._validation[:EXAMINED_PAIRS], strict=True)
        calculator = MetricsCalculator(references)

        def bleu(each: Translator) -> float:
            texts = [translation.text for translation in each.translations(sources, beam=1)]
            return round(calculator.bleu(texts, lowercase=manifest.tokens.unit == "words")[0], 2)

        best = sorted(manifest.active_members, key=lambda member: member.bits or 0)[:EXAMINED_MEMBERS]
        manifest.bleu = {member.name: bleu(Translator(folder, [member.name])) for member in best}
        if len(translator.members) > 1:
            manifest.bleu[CONSENSUS] = bleu(translator)
        folder.write_manifest()
        return translator

    def _without_paths(self, members: Sequence[GridMember]) -> list[GridMember]:
        """A file of vectors is known by its content; and where it lies is no business of a shared manifest."""
        known = {
            path: {"vectors": Path(path).name, VECTORS_FINGERPRINT: fingerprint(path)}
            for path in set(self._vector_files.values())
        }
        return [replace(each, settings=each.settings | known.get(each.settings.get("vectors"), {})) for each in members]

    def _stored_tokenisers(self, stored: list[Folder[Any]], corpus_checksum: str) -> list[Tokeniser]:
        """Of the run that is being resumed, since another release of SentencePiece might learn others."""
        for folder in stored:
            manifest = folder.manifest
            if manifest.corpus_checksum == corpus_checksum and member_difference(manifest, self.members) is None:
                return [read_tokeniser(folder, side) for side in SIDES]
        return []

    def _encoded(self, rows: list[Pair]) -> Encoded:
        sides = [each.encode([row[side] for row in rows]) for side, each in enumerate(self._tokenisers)]
        kept = [pair for pair in zip(*sides, strict=True) if max(map(len, pair)) <= limits.PAIR_TOKENS]
        if not kept:
            raise CorpusError(f"every pair is over {limits.PAIR_TOKENS} tokens long; give one sentence a line")
        return Encoded(*map(Sentences.of, zip(*kept, strict=True)))

    def _vectors_in(self, path: str) -> Vectors:
        if path not in self._vectors:
            source = self._tokenisers[0]
            self._vectors[path] = vectors = read_vectors(path, [source.decode([each]) for each in range(len(source))])
            tokens = self.dataset.training.sources.tokens
            if not vectors.found.any():
                raise CorpusError(f"{vectors.name} has none of the source's words; is it for another language?")
            covered = vectors.found[tokens[tokens != END]].mean()
            self._watcher.note(
                f"{vectors.name}: {vectors.table.shape[1]}d vectors for {vectors.found.sum():,} of {len(source):,} "
                f"source {self._grid.tokens.unit}, which cover {covered:.2%} of the text"
            )
        return self._vectors[path]
