"""An ensemble of trained encoder-decoders: it translates, and measures translations."""

import math
from collections.abc import Iterable, Iterator, Sequence, Sized
from itertools import islice
from numbers import Integral
from os import PathLike
from pathlib import Path
from typing import Self

from stoicgen import limits
from stoicgen.errors import UsageError
from stoicgen.inference.decoder import Decoder
from stoicgen.store.folder import Folder
from stoicgen.store.manifest import TranslationManifest
from stoicgen.store.members import load_members
from stoicgen.store.runs import open_models
from stoicgen.translation.arrivals import as_they_arrive
from stoicgen.translation.copying import CopyingSearch
from stoicgen.translation.joining import joined
from stoicgen.translation.lines import cell_text
from stoicgen.translation.model import Model
from stoicgen.translation.pairs import Pairs
from stoicgen.translation.parts import parts_of
from stoicgen.translation.results import AttentionMap, Metrics, Translation, TranslationEvaluation
from stoicgen.translation.tokenisers import Side, Tokeniser
from stoicgen.translation.wrapping import unwrapped

LINES = 1_000  # translated at one time


def tokeniser_file(side: Side) -> str:
    return f"{side}.vocabulary"


def read_tokeniser(folder: Folder[TranslationManifest], side: Side) -> Tokeniser:
    return Tokeniser(folder.manifest.tokens, side, folder.checked_file(tokeniser_file(side)).read_bytes())


class Translator:
    def __init__(self, folder: Folder[TranslationManifest], members: str | Sequence[str] | None = None) -> None:
        self.path: Path = folder.path
        self.manifest: TranslationManifest = folder.manifest
        self._folder = folder
        self._source, self._target = read_tokeniser(folder, "source"), read_tokeniser(folder, "target")
        active, weights = load_members(folder, [members] if isinstance(members, str) else members)
        self.members = [member.name for member in active]
        self._model = Model(self._source, self._target, Decoder(active, weights), self.manifest.length_ratio)
        self._search = CopyingSearch(self._model)

    def __repr__(self) -> str:
        return f"<Translator {str(self.path)!r}: {', '.join(self.members)}>"

    @classmethod
    def load(cls, path: str | PathLike[str], *, members: str | Sequence[str] | None = None) -> Self:
        return cls(open_models(path, "translation"), members)

    @property
    def has_attention(self) -> bool:
        return self._model.decoder.has_attention

    def translate(self, text: str, *, beam: int | None = None, unwrap: bool = False) -> str:
        """The best translation of each line of a text; with `unwrap`, of each hard-wrapped paragraph."""
        if not isinstance(text, str):
            raise UsageError(f"text is of type {type(text).__name__}; pass a string, or call translations with a list")
        return "\n".join(each.text for each in self.translations(text.split("\n"), beam=beam, unwrap=unwrap))

    def translations(
        self, lines: Iterable[str], *, beam: int | None = None, n_best: int = 1, unwrap: bool = False
    ) -> Iterator[Translation]:
        """One for each line, in order. Lines that come slowly are answered as they come.

        With `unwrap`, the lines of a hard-wrapped paragraph count as one.
        """
        if isinstance(lines, str):
            raise UsageError("lines is one string; pass a list of lines, or call translate")
        width = max(n_best, self.manifest.beam) if beam is None else beam
        if not all(isinstance(each, Integral) for each in (width, n_best)) or not 1 <= n_best <= width <= limits.BEAM:
            raise UsageError(f"beam is {width} and n-best is {n_best}; expected 1 <= n-best <= beam <= {limits.BEAM}")
        # A list stays one, since only what may come slowly needs a thread.
        texts = unwrapped(map(cell_text, lines)) if unwrap else map(cell_text, lines)
        batches = as_they_arrive(list(texts) if isinstance(lines, Sized) else texts, LINES)
        return (each for ready in batches for each in self._translate(ready, int(width), int(n_best)))

    def attention(self, line: str, *, beam: int | None = None) -> list[AttentionMap]:
        """For each sentence of the line, where the members looked as they wrote each token."""
        if not self.has_attention:
            raise UsageError("these members have no attention to show; train with `attention: true`")
        return self.attention_maps([line], beam, len(line))[0]

    def attention_maps(
        self, lines: Iterable[str | Translation], beam: int | None = None, most: int = 8
    ) -> tuple[list[AttentionMap], int]:
        """The maps of the first `most` sentences, and how many sentences there are. Without attention, no maps.

        A line that is given as its `Translation` is not searched again.
        """
        maps: list[AttentionMap] = []
        count, most = 0, most if self.has_attention else 0
        for line in [lines] if isinstance(lines, str) else lines:
            if isinstance(line, str) and len(maps) >= most:
                count += sum(bool(part.text) for part in parts_of(line, self._source, self.manifest))
                continue
            sentences = (next(self.translations([line], beam=beam)) if isinstance(line, str) else line)._sentences
            count += len(sentences)
            for each in sentences[: most - len(maps)]:
                source, target = each.source.tokens, each.hypotheses[0].tokens
                labels = each.source.labels(self._source, source), each.source.labels(self._target, target)
                maps.append(AttentionMap(*labels, self._model.attention(source, target)))
        return maps, count

    def evaluate(self, pairs: Pairs, *, beam: int | None = None) -> TranslationEvaluation:
        """The members together, and each alone."""
        from stoicgen.translation.metrics import MetricsCalculator

        pairs = pairs if isinstance(pairs, Pairs) else Pairs.from_rows(pairs)
        calculator = MetricsCalculator([target for _, target in pairs.rows])

        def examine(translator: Translator) -> tuple[Metrics, str, list[str]]:
            texts = [each.text for each in translator.translations([row[0] for row in pairs.rows], beam=beam)]
            return *calculator.metrics(texts, translator.perplexity(pairs)), texts

        metrics, signature, texts = examine(self)
        is_alone = len(self.members) == 1
        members = {name: metrics if is_alone else examine(Translator(self._folder, [name]))[0] for name in self.members}
        return TranslationEvaluation(**vars(metrics), signature=signature, members=members, translations=texts)

    def perplexity(self, pairs: Pairs) -> float:
        """Of a target token, given the source and the true tokens before it."""
        sources = self._source.encode([source for source, _ in pairs.rows])
        targets = self._target.encode([target for _, target in pairs.rows])
        logs = self._model.log_probabilities(sources, targets)
        return math.exp(-sum(float(each.sum()) for each in logs) / sum(map(len, targets)))

    def _translate(self, lines: list[str], width: int, n_best: int) -> Iterator[Translation]:
        parts = [list(parts_of(line, self._source, self.manifest)) for line in lines]
        found = iter(self._search([part.text for each in parts for part in each], width, n_best))
        for line, each in zip(lines, parts, strict=True):
            yield joined(line, list(zip(each, islice(found, len(each)), strict=True)), self._source, self._target)
