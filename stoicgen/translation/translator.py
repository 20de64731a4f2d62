"""An ensemble of trained encoder-decoders: it translates, and measures translations."""

import math
from collections.abc import Callable, Iterable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from itertools import islice
from os import PathLike
from pathlib import Path
from typing import Self, TypeVar

import numpy as np

from stoicgen import limits
from stoicgen.errors import UsageError
from stoicgen.inference.decoder import Decoder
from stoicgen.inference.session import Floats
from stoicgen.machine import usable_cores
from stoicgen.store.folder import Folder
from stoicgen.store.manifest import TranslationManifest
from stoicgen.store.runs import open_models
from stoicgen.store.team import load_team
from stoicgen.translation.arrivals import as_they_arrive
from stoicgen.translation.beam import Hypothesis, beam_search
from stoicgen.translation.lines import tidy
from stoicgen.translation.pairs import Pairs
from stoicgen.translation.parts import parts_of
from stoicgen.translation.results import Alternative, AttentionMap, Marks, Translation, TranslationEvaluation
from stoicgen.translation.tokenisers import START, Side, Tokeniser, padded
from stoicgen.translation.wrapping import unwrapped

ROWS = 160  # hypotheses in one step
LINES = 1_000  # translated at one time
Found = TypeVar("Found")


def tokeniser_file(side: Side) -> str:
    return f"{side}.vocabulary"


def read_tokeniser(folder: Folder[TranslationManifest], side: Side) -> Tokeniser:
    return Tokeniser(folder.manifest.tokens, side, folder.checked_file(tokeniser_file(side)).read_bytes())


class Translator:
    def __init__(self, folder: Folder[TranslationManifest], members: Sequence[str] | None = None) -> None:
        self.path: Path = folder.path
        self.manifest: TranslationManifest = folder.manifest
        self._folder = folder
        self._source, self._target = read_tokeniser(folder, "source"), read_tokeniser(folder, "target")
        team, mixture = load_team(folder, members)
        self.members = [member.name for member in team]
        self._decoder = Decoder(team, mixture)

    @classmethod
    def load(cls, path: str | PathLike[str], *, members: Sequence[str] | None = None) -> Self:
        return cls(open_models(path, "translation"), members)

    @property
    def has_attention(self) -> bool:
        return self._decoder.has_attention

    def translate(self, text: str, *, beam: int | None = None, unwrap: bool = False) -> str:
        """The best translation of each line of a text; with `unwrap`, of each hard-wrapped paragraph."""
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
        if not 1 <= n_best <= width <= limits.BEAM:
            raise UsageError(f"beam is {width} and n-best is {n_best}; expected 1 <= n-best <= beam <= {limits.BEAM}")
        lines = unwrapped(lines) if unwrap else lines
        return (each for ready in as_they_arrive(lines, LINES) for each in self._translate(ready, width, n_best))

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
        for line in lines:
            if isinstance(line, str) and len(maps) >= most:
                count += len(list(parts_of(tidy(line), self._source, self.manifest)))
                continue
            found = next(self.translations([line], beam=beam)) if isinstance(line, str) else line
            count += len(found.tokens)
            for source, target in found.tokens[: most - len(maps)]:
                weights = np.concatenate([seen for _, seen in self._follow([source], [target]) if seen is not None])
                maps.append(AttentionMap(self._source.labels(source), self._target.labels(target), weights))
        return maps, count

    def evaluate(self, pairs: Pairs, *, beam: int | None = None) -> TranslationEvaluation:
        """The members together, and each alone."""
        from stoicgen.translation.metrics import Examiner

        examiner = Examiner([target for _, target in pairs.rows])

        def examine(translator: Translator) -> tuple[Marks, str, list[str]]:
            texts = [each.text for each in translator.translations([row[0] for row in pairs.rows], beam=beam)]
            return *examiner.marks(texts, translator.perplexity(pairs)), texts

        marks, signature, texts = examine(self)
        is_alone = len(self.members) == 1
        members = {name: marks if is_alone else examine(Translator(self._folder, [name]))[0] for name in self.members}
        return TranslationEvaluation(**vars(marks), signature=signature, members=members, translations=texts)

    def perplexity(self, pairs: Pairs) -> float:
        """Of a target token, given the source and the true tokens before it."""
        sources = self._source.encode([source for source, _ in pairs.rows])
        targets = self._target.encode([target for _, target in pairs.rows])

        def nats(group: list[int]) -> list[float]:
            wanted = [targets[index] for index in group]
            steps = self._follow([sources[index] for index in group], wanted)
            logs = np.log(np.stack([chances for chances, _ in steps], axis=1) + 1e-30)
            return [-float(row[: len(tokens)].sum()) for row, tokens in zip(logs, wanted, strict=True)]

        return math.exp(sum(_by_length(sources, ROWS, nats)) / sum(map(len, targets)))

    def _translate(self, lines: list[str], width: int, n_best: int) -> Iterator[Translation]:
        parts = [list(parts_of(tidy(line), self._source, self.manifest)) for line in lines]
        found = iter(self._search([part for each in parts for part in each], width, n_best))
        for line, each in zip(lines, parts, strict=True):
            lists = list(islice(found, len(each)))
            # Of a line in several parts, the nth alternative joins each part's nth.
            ranks = range(max(map(len, lists), default=1))
            alternatives = [self._joined([ranked[min(rank, len(ranked) - 1)] for ranked in lists]) for rank in ranks]
            is_cut = any(ranked[0].is_cut for ranked in lists)
            notes = ("the translation did not end by itself, and stops at the length limit",) if is_cut else ()
            tokens = [(source, ranked[0].tokens) for source, ranked in zip(each, lists, strict=True)]
            yield Translation(line, alternatives, is_cut, notes, tokens)

    def _joined(self, parts: list[Hypothesis]) -> Alternative:
        text = " ".join(filter(None, (self._target.decode(part.tokens) for part in parts)))
        return Alternative(text, sum(part.score for part in parts) / max(1, len(parts)))

    def _search(self, sources: list[list[int]], width: int, n_best: int) -> list[list[Hypothesis]]:
        def search(group: list[int]) -> list[list[Hypothesis]]:
            longest = int(2 * self.manifest.length_ratio * len(sources[group[0]])) + 10
            return beam_search(self._decoder, [sources[index] for index in group], width, n_best, longest)

        return _by_length(sources, max(1, ROWS // width), search)

    def _follow(self, sources: list[list[int]], targets: list[list[int]]) -> Iterator[tuple[Floats, Floats | None]]:
        """Step by step along given targets: each one's probability, and the attention."""
        state, rows = self._decoder.start(sources), np.arange(len(sources))
        before = np.full(len(sources), START)
        for tokens in padded(targets).T.astype(np.int64, order="C"):
            state, probabilities, attention = self._decoder.advance(state, rows, before)
            yield probabilities[rows, tokens], attention
            before = tokens


def _by_length(sources: list[list[int]], most: int, work: Callable[[list[int]], list[Found]]) -> list[Found]:
    """Do the work on groups of sources that have one length, on all cores. The results are in the sources' order."""
    by_length: dict[int, list[int]] = {}
    for index in sorted(range(len(sources)), key=lambda index: -len(sources[index])):
        by_length.setdefault(len(sources[index]), []).append(index)
    groups = [same[start : start + most] for same in by_length.values() for start in range(0, len(same), most)]
    results: dict[int, Found] = {}
    with ThreadPoolExecutor(usable_cores()) as pool:
        for group, found in zip(groups, pool.map(work, groups), strict=True):
            results.update(zip(group, found, strict=True))
    return [results[index] for index in range(len(sources))]
