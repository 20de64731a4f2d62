"""Which symbols can come next in a word of the lexicon."""

from functools import lru_cache

import numpy as np
from numpy.typing import NDArray

from stoicgen.text.alphabet import UNKNOWN, Alphabet
from stoicgen.text.lexicon import Lexicon
from stoicgen.text.words import GLYPH, LETTER, fold

Mask = NDArray[np.bool_]
CACHED_BYTES = 30_000_000


class Speller:
    def __init__(self, alphabet: Alphabet, lexicon: Lexicon | None) -> None:
        """With no lexicon, any spelling goes."""
        self._lexicon = lexicon
        self.folded = [fold(character) for character in alphabet.characters]
        self.is_letter = [LETTER.match(character) is not None for character in alphabet.characters]
        self.is_glyph = [GLYPH.match(character) is not None for character in alphabet.characters]
        self.anything: Mask = np.arange(len(alphabet)) != UNKNOWN
        self.word_ends: Mask = self.anything & ~np.array(self.is_letter)
        self._symbols: dict[str, list[int]] = {}
        for symbol, folded in enumerate(self.folded):
            self._symbols.setdefault(folded, []).append(symbol)
        self.after = lru_cache(CACHED_BYTES // (200 + len(alphabet)))(self._after)

    def symbols_of(self, folded: str) -> list[int]:
        return self._symbols.get(folded, [])

    def goes_on(self, prefix: str, folded: str) -> bool:
        """Whether some word starts with the prefix and this character."""
        return self._lexicon is None or any(letter == folded for letter, _ in self._lexicon.continuations(prefix))

    def _after(self, prefix: str) -> Mask:
        if self._lexicon is None:
            return self.anything
        mask = self.word_ends.copy() if not prefix or prefix in self._lexicon else np.zeros_like(self.word_ends)
        for letter, _ in self._lexicon.continuations(prefix):
            for symbol in self.symbols_of(letter):
                mask[symbol] = True
        return mask
