"""What a scorer is given, and what it gives back."""

from collections import Counter, deque
from collections.abc import Callable, Set
from dataclasses import dataclass, field
from functools import cached_property
from itertools import pairwise
from typing import TypeVar

import numpy as np
from numpy.typing import NDArray

from stoicgen.text.corpus_statistics import CorpusStatistics
from stoicgen.text.kinds import Kind
from stoicgen.text.units import UNITS, Unit
from stoicgen.text.words import WORD, fold, word_hash, words_of

RECENT_WORDS = 2500
Key = TypeVar("Key")


@dataclass(frozen=True)
class Sentence:
    """A sentence, a line of verse or an item."""

    text: str
    bits: NDArray[np.float32]  # how much each character surprised the members' consensus

    @cached_property
    def words(self) -> list[str]:
        """In small letters."""
        return words_of(self.text)

    @cached_property
    def hashes(self) -> list[int]:
        return [word_hash(word) for word in self.words]

    @cached_property
    def spans(self) -> list[tuple[int, int]]:
        return [found.span() for found in WORD.finditer(fold(self.text))]

    def fault(self, first_word: int, last_word: int, note: str) -> "Fault":
        return Fault(self.spans[first_word][0], self.spans[last_word][1], note)


@dataclass
class Context:
    """The corpus, and what the text has said lately."""

    kind: Kind
    corpus: CorpusStatistics
    usual_bits: float  # a character, on the corpus's validation text
    _words: deque[str] = field(default_factory=deque)
    _word_counts: Counter[str] = field(default_factory=Counter)
    _pair_counts: Counter[tuple[str, str]] = field(default_factory=Counter)

    @property
    def unit(self) -> Unit:
        return UNITS[self.kind]

    @property
    def is_names(self) -> bool:
        """A list whose items are made up letter by letter, not of words."""
        return not (self.unit.follows_on or self.corpus.habits.has_words)

    @property
    def recent_words(self) -> Set[str]:
        return self._word_counts.keys()

    @property
    def recent_pairs(self) -> Set[tuple[str, str]]:
        return self._pair_counts.keys()

    def times_said(self, word: str) -> tuple[int, int]:
        """Lately; and out of how many words."""
        return self._word_counts.get(word, 0), len(self._words)

    def remember(self, text: str) -> None:
        words = [*words_of(text)[-RECENT_WORDS:], ""]  # the blank keeps pairs from spanning two texts
        self._word_counts.update(words)
        self._pair_counts.update(pairwise(["", *words] if self._words else words))
        self._words.extend(words)
        while len(self._words) > RECENT_WORDS:
            oldest = self._words.popleft()
            _forget(self._word_counts, oldest)
            _forget(self._pair_counts, (oldest, self._words[0]))


@dataclass(frozen=True)
class Fault:
    start: int  # in the sentence's text
    end: int
    note: str


@dataclass(frozen=True)
class Verdict:
    value: float
    faults: list[Fault]


# From 0 to 1, where 1 is best; or None, where the scorer doesn't apply.
Scorer = Callable[[Sentence, Context], float | Verdict | None]


def _forget(counts: Counter[Key], key: Key) -> None:
    counts[key] -= 1
    if counts[key] <= 0:
        del counts[key]
