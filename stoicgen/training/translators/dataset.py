"""Sentence pairs as token numbers, split into training and validation. All of a run's members share one."""

import zlib
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from itertools import chain
from typing import Self

import numpy as np
from numpy.typing import NDArray

from stoicgen.text.words import fold
from stoicgen.translation.pairs import Pair
from stoicgen.translation.tokenisers import padded
from stoicgen.translation.words import without_accents

VALIDATION_SHARE, MOST_VALIDATION = 0.05, 1_000  # of different source sentences
Numbers = NDArray[np.int32]


@dataclass(frozen=True)
class Sentences:
    tokens: Numbers  # of all, end to end
    lengths: NDArray[np.int64]
    starts: NDArray[np.int64]

    @classmethod
    def of(cls, sentences: Sequence[list[int]]) -> Self:
        lengths = np.array([len(sentence) for sentence in sentences])
        return cls(np.fromiter(chain.from_iterable(sentences), np.int32), lengths, np.cumsum(lengths) - lengths)

    def padded(self, rows: NDArray[np.intp]) -> Numbers:
        spans = zip(self.starts[rows], self.lengths[rows], strict=True)
        return padded([self.tokens[start : start + length].tolist() for start, length in spans])


@dataclass(frozen=True)
class Encoded:
    sources: Sentences
    targets: Sentences

    def __len__(self) -> int:
        return len(self.sources.lengths)

    def batches(self, size: int, random: np.random.Generator) -> list[NDArray[np.intp]]:
        """Rows of like length. Each batch has about as many target tokens as `size` average pairs."""
        lengths = self.targets.lengths
        order = np.lexsort((self.sources.lengths + 2 * random.random(len(self)), lengths // 2))
        count = max(1, len(self) // size)
        ends = np.searchsorted(np.cumsum(lengths[order]), np.arange(1, count) * lengths.sum() / count)
        return [rows for rows in np.split(order, ends) if len(rows)]


@dataclass(frozen=True)
class PairDataset:
    source_vocabulary: int
    target_vocabulary: int
    training: Encoded
    validation: Encoded


def source_key(source: str) -> str:
    """Alike for sentences that differ only in case, accents, spacing or punctuation."""
    return "".join(filter(str.isalnum, fold(source if source.isascii() else without_accents(source))))


def split_pairs(
    rows: Sequence[Pair], validation: Sequence[Pair] | None, examples: Iterable[str]
) -> tuple[list[Pair], list[Pair]]:
    """Training and validation pairs. No source sentence is in both, and no example is in training."""
    keys = [source_key(source) for source, _ in rows]
    if validation is None:
        first_rows = dict(zip(keys[::-1], rows[::-1], strict=True))
        shuffled = sorted(first_rows, key=lambda key: (zlib.crc32(key.encode()), key))
        count = min(MOST_VALIDATION, max(1, round(VALIDATION_SHARE * len(shuffled))))
        validation = [first_rows[key] for key in shuffled[:count]]
    held = {source_key(source) for source, _ in validation} | set(map(source_key, examples))
    return [row for row, key in zip(rows, keys, strict=True) if key not in held], list(validation)
