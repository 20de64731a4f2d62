"""Steering a search towards tokens that its translations should hold."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from stoicgen.inference.decoder import Ids
from stoicgen.inference.session import Floats
from stoicgen.translation.tokenisers import END

# While a constraint is unmet, the odds of its tokens are raised, and the probability of the end is lowered.
# With much more of either, a token that has no place displaces another word, or the translation rambles on.
BOOST, EARLY_END = 30.0, 0.1


@dataclass(frozen=True)
class Constraint:
    """The translation should hold this many of these tokens, and may hold no more."""

    tokens: list[int]
    count: int
    not_after: Sequence[int] = ()  # tokens that they may not follow


class Constraints:
    """Those of several sentences. No two of one sentence share a token."""

    def __init__(self, by_sentence: Sequence[Sequence[Constraint]]) -> None:
        every = [each for own in by_sentence for each in own]
        self._tokens = np.unique([token for each in every for token in (*each.tokens, *each.not_after)]).astype(int)
        shape = (len(by_sentence), max(map(len, by_sentence)), len(self._tokens))
        self._counts = np.zeros(shape[:2])
        self._wanted, self._barring = np.zeros(shape, bool), np.zeros(shape, bool)
        for sentence, own in enumerate(by_sentence):
            for index, each in enumerate(own):
                self._counts[sentence, index] = each.count
                self._wanted[sentence, index] = np.isin(self._tokens, each.tokens)
                self._barring[sentence, index] = np.isin(self._tokens, each.not_after)

    def apply(self, probabilities: Floats, sentences: Ids, paths: Ids) -> None:
        """In place. probabilities (rows, vocabulary), sentences (rows,), paths (rows, tokens so far)."""
        written = paths[:, :, None] == self._tokens  # (rows, tokens so far, constrained tokens)
        wanted = self._wanted[sentences]  # (rows, constraints, constrained tokens)
        is_unmet = (wanted * written.sum(axis=1)[:, None]).sum(axis=2) < self._counts[sentences]
        is_open = is_unmet & ~(self._barring[sentences] & written[:, -1:]).any(axis=2)
        is_raised = (wanted & is_open[:, :, None]).any(axis=1)
        chances = probabilities[:, self._tokens]
        probabilities[:, self._tokens] = chances * np.where(is_raised, BOOST, ~wanted.any(axis=1))
        probabilities /= 1 + (BOOST - 1) * (chances * is_raised).sum(axis=1, keepdims=True)
        probabilities[:, END] *= EARLY_END ** is_unmet.sum(axis=1)
