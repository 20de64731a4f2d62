"""Which symbols can come next in a word of the lexicon."""

from functools import lru_cache

import numpy as np

from stoicgen.inference.session import Floats
from stoicgen.text.alphabet import UNKNOWN, Alphabet
from stoicgen.text.lexicon import Lexicon
from stoicgen.text.words import GLYPH, LETTER, fold

CACHED_BYTES = 40_000_000


class Speller:
    def __init__(self, alphabet: Alphabet, lexicon: Lexicon, may_invent: bool) -> None:
        self._lexicon = lexicon
        self._may_invent = may_invent
        self.folded = [fold(character) for character in alphabet.characters]
        self.is_letter = [LETTER.match(character) is not None for character in alphabet.characters]
        self.is_glyph = [GLYPH.match(character) is not None for character in alphabet.characters]
        self._known = np.arange(len(alphabet)) != UNKNOWN
        self.word_ends: Floats = (self._known & ~np.array(self.is_letter)).astype(np.float32)
        self._symbols: dict[str, list[int]] = {}
        for symbol, folded in enumerate(self.folded):
            self._symbols.setdefault(folded, []).append(symbol)
        self.after = lru_cache(CACHED_BYTES // (300 + 4 * len(alphabet)))(self._after)

    def symbols_of(self, folded: str) -> list[int]:
        return self._symbols.get(folded, [])

    def goes_on(self, prefix: str, folded: str) -> bool:
        """Whether some word starts with the prefix and this character."""
        return any(letter == folded for letter, _ in self._lexicon.continuations(prefix))

    def _after(self, prefix: str) -> Floats:
        """For each symbol, the share of the corpus's words with this prefix that go on so; 0 where none may.

        Along a word, these multiply to its frequency.
        """
        ending, continuations = self._lexicon.count(prefix), list(self._lexicon.continuations(prefix))
        total = max(1, ending + sum(count for _, count in continuations))
        shares = self.word_ends * (ending / total if prefix else 1)
        for letter, count in continuations:
            for symbol in self.symbols_of(letter):
                shares[symbol] = count / total
        if self._may_invent:
            shares[self._known & (shares == 0)] = 1
        return shares
