"""What a network is given at each character: the symbol, the voice, and hashes of the characters just read.

The hashes index a learned table, which spares the recurrent layers from learning to spell.
"""

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view
from numpy.typing import NDArray

from stoicgen.text.alphabet import BOUNDARY, Alphabet, Symbols
from stoicgen.text.words import LETTER, fold

Features = NDArray[np.int32]
REACH = 16  # symbols that one position's features depend on
CONTEXTS = ("2", "3", "4", "5", "word")  # the last few characters; the word so far, with the mark that ends it
SYMBOL, VOICE, FIRST_CONTEXT = 0, 1, 2
COLUMNS = FIRST_CONTEXT + len(CONTEXTS)
ANY_VOICE = 0

# Saved models depend on these constants.
ORDERS = np.array([int(order) for order in CONTEXTS[:-1]] + [REACH])
MULTIPLIERS = np.cumprod(np.full(REACH, 0x9E3779B97F4A7C15, np.uint64))
SALTS = MULTIPLIERS[: len(CONTEXTS)] >> np.uint64(7)


def context_columns(contexts: str) -> list[int]:
    """The columns that a setting such as "3+word" names."""
    return [] if contexts == "none" else [FIRST_CONTEXT + CONTEXTS.index(name) for name in contexts.split("+")]


class Featuriser:
    def __init__(self, alphabet: Alphabet) -> None:
        self.codes = np.array([ord(fold(character)) + 1 for character in alphabet.characters], np.uint64)
        self.in_word = np.array([LETTER.match(character) is not None for character in alphabet.characters])

    def along(self, symbols: Symbols, voices: NDArray[np.integer] | int) -> Features:
        """(rows, REACH - 1 + steps) symbols -> (rows, steps, COLUMNS)."""
        rows, steps = len(symbols), symbols.shape[1] - REACH + 1
        recent = sliding_window_view(symbols, REACH, axis=1).reshape(rows * steps, REACH)
        return self.at(recent, np.repeat(np.broadcast_to(voices, rows), steps)).reshape(rows, steps, COLUMNS)

    def at(self, recent: Symbols, voices: NDArray[np.integer] | int) -> Features:
        """(rows, REACH) symbols, the newest last -> (rows, COLUMNS)."""
        backwards = recent[:, ::-1]
        by_length = np.cumsum(self.codes[backwards] * MULTIPLIERS, axis=1)
        at_boundary = backwards == BOUNDARY
        outside_word = ~self.in_word[backwards[:, 1:]]
        at_boundary[:, -1] = outside_word[:, -1] = True
        farthest = np.minimum(ORDERS - 1, at_boundary.argmax(axis=1)[:, None])
        np.minimum(farthest[:, -1], outside_word.argmax(axis=1), out=farthest[:, -1])
        hashes = (by_length[np.arange(len(recent))[:, None], farthest] + SALTS) * MULTIPLIERS[0]
        features = np.empty((len(recent), COLUMNS), np.int32)
        features[:, SYMBOL] = recent[:, -1]
        features[:, VOICE] = voices
        features[:, FIRST_CONTEXT:] = hashes >> np.uint64(33)
        return features
