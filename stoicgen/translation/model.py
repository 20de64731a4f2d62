"""The members at work on many sentences of tokens, on all cores."""

from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from typing import TypeVar

import numpy as np

from stoicgen.inference.decoder import Decoder
from stoicgen.inference.session import Floats
from stoicgen.machine import usable_cores
from stoicgen.translation.beam import Hypothesis, beam_search
from stoicgen.translation.constraints import Constraint, Constraints
from stoicgen.translation.tokenisers import START, Tokeniser, padded

ROWS = 160  # hypotheses in one step
Found = TypeVar("Found")


@dataclass(frozen=True)
class Model:
    source: Tokeniser
    target: Tokeniser
    decoder: Decoder
    length_ratio: float

    def search(
        self, sources: list[list[int]], constraints: Sequence[Sequence[Constraint]], width: int, n_best: int
    ) -> list[list[Hypothesis]]:
        def search(group: list[int]) -> list[list[Hypothesis]]:
            longest = int(2 * self.length_ratio * len(sources[group[0]])) + 10
            chosen, own = [sources[index] for index in group], [constraints[index] for index in group]
            return beam_search(self.decoder, chosen, width, n_best, longest, Constraints(own) if any(own) else None)

        return _by_length(sources, max(1, ROWS // width), search)

    def log_probabilities(self, sources: list[list[int]], targets: list[list[int]]) -> list[Floats]:
        """Of each token of each target, given its source and the tokens before it."""

        def follow(group: list[int]) -> list[Floats]:
            wanted = [targets[index] for index in group]
            steps = self._follow([sources[index] for index in group], wanted)
            logs = np.log(np.stack([chances for chances, _ in steps], axis=1) + 1e-30)
            return [row[: len(tokens)] for row, tokens in zip(logs, wanted, strict=True)]

        return _by_length(sources, ROWS, follow)

    def attention(self, source: list[int], target: list[int]) -> Floats:
        """(target tokens, source tokens)"""
        return np.concatenate([seen for _, seen in self._follow([source], [target]) if seen is not None])

    def _follow(self, sources: list[list[int]], targets: list[list[int]]) -> Iterator[tuple[Floats, Floats | None]]:
        """Step by step along given targets: each one's probability, and the attention."""
        state, rows = self.decoder.start(sources), np.arange(len(sources))
        before = np.full(len(sources), START)
        for tokens in padded(targets).T.astype(np.int64, order="C"):
            state, probabilities, attention = self.decoder.advance(state, rows, before)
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
