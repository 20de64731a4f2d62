"""The words of a corpus, with their counts."""

import heapq
import math
from bisect import bisect_left
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from itertools import accumulate

LAST_CHARACTER = "\U0010ffff"


@dataclass(frozen=True)
class Lexicon:
    words: list[str]  # folded and sorted, so that the list serves as a trie
    counts: list[int]

    def __contains__(self, word: str) -> bool:
        return self.count(word) > 0

    @property
    def total(self) -> int:
        return self._running_counts[-1]

    def count(self, word: str) -> int:
        index = bisect_left(self.words, word)
        return self.counts[index] if index < len(self.words) and self.words[index] == word else 0

    def commonest(self, most: int) -> list[str]:
        return [word for _, word in heapq.nlargest(most, zip(self.counts, self.words, strict=True))]

    def bits(self, word: str) -> float:
        """Its surprisal, by frequency alone. An unknown word counts as seen once."""
        return math.log2(max(2, self.total) / max(1, self.count(word)))

    @cached_property
    def entropy(self) -> float:
        """The bits of the average word."""
        total = max(2, self.total)
        return max(1, sum(count * math.log2(total / count) for count in self.counts) / total)

    def continuations(self, prefix: str) -> Iterator[tuple[str, int]]:
        """Each letter that can follow a prefix, with the count of all the words that go on that way."""
        start = bisect_left(self.words, prefix + "\0")
        while start < len(self.words) and self.words[start].startswith(prefix):
            letter = self.words[start][len(prefix)]
            end = bisect_left(self.words, prefix + letter + LAST_CHARACTER, start)
            yield letter, self._running_counts[end] - self._running_counts[start]
            start = end

    @cached_property
    def _running_counts(self) -> list[int]:
        return [0, *accumulate(self.counts)]
