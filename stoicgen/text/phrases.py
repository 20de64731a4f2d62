"""Hashes of a corpus's word pairs, runs of words and whole lines: what is stock, and what would be a copy."""

from bisect import bisect_left
from collections.abc import Sequence
from typing import TypeVar

import numpy as np
from numpy.typing import NDArray

from stoicgen.text.words import fold, word_hash

Hashes = NDArray[np.uint32]
RUN = 5  # words in each stored run
COPY = 8  # words that make a copy: so many, with every run among them in the corpus
SKETCH = 2**25  # of text that is too long to keep all of its runs, those that hash below this are kept: 1 in 128
_MULTIPLIER = 0x9E3779B1
_Hash = TypeVar("_Hash", int, Hashes)


def run_hash(word_hashes: Sequence[_Hash]) -> _Hash:
    """Of one run, given numbers; or of many at once, given arrays."""
    total = word_hashes[0]
    for each in word_hashes[1:]:
        total = (total * _MULTIPLIER + each) & 0xFFFFFFFF  # type: ignore[assignment]
    return total


def line_hash(line: str) -> int:
    return word_hash(fold(line.strip()) + "\n")


class Phrases:
    def __init__(self, pairs: Hashes, runs: Hashes) -> None:
        self.pairs = pairs  # (2, pairs): sorted hashes over their counts
        self.runs = runs  # sorted
        # Bisecting a memoryview is several times faster than a NumPy call for one value.
        self._pairs, self._pair_counts, self._runs = pairs[0].data, pairs[1].data, runs.data

    def pair_count(self, first: int, second: int) -> int:
        key = run_hash((first, second))
        index = bisect_left(self._pairs, key)
        return self._pair_counts[index] if index < len(self._pairs) and self._pairs[index] == key else 0

    def has_run(self, word_hashes: Sequence[int]) -> bool:
        return len(word_hashes) == RUN and self._has(run_hash(word_hashes))

    def has_line(self, line: str) -> bool:
        return self._has(line_hash(line))

    def has_read(self, other: "Phrases") -> bool:
        """Whether much of another text is in this one, which may be kept as a sketch."""
        known = self.runs.take(np.searchsorted(self.runs, other.runs), mode="clip") == other.runs
        sketched = known[other.runs < SKETCH]
        return bool(known.sum() > 0.3 * len(known) or sketched.sum() > max(3, 0.5 * len(sketched)))

    def _has(self, key: int) -> bool:
        index = bisect_left(self._runs, key)
        return index < len(self._runs) and self._runs[index] == key
