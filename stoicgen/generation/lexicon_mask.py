"""Which symbols may come next in a token: a word with its punctuation, up to the space after it.

Each mask is (symbols,), with minus infinity where a symbol may not come. Elsewhere it has the symbol's surprisal among
the corpus's words that start that way, which along a word adds up to the word's own.
"""

from collections.abc import Iterable
from functools import lru_cache

import numpy as np
import regex

from stoicgen.inference.session import Floats
from stoicgen.text.alphabet import UNKNOWN, Alphabet
from stoicgen.text.lexicon import Lexicon
from stoicgen.text.words import LETTER, fold

CACHED_BYTES = 40_000_000
WHOLE_WORD_SHARE = 0.02  # of the words that start with a seed's last letters, for those letters to count as a word
WORD_SO_FAR = regex.compile(rf"(?r)(?:{LETTER.pattern}+')*{LETTER.pattern}*\Z", regex.V1)


class LexiconMask:
    def __init__(self, alphabet: Alphabet, lexicon: Lexicon, may_invent: bool) -> None:
        self._lexicon, self._may_invent = lexicon, may_invent
        self._known = np.arange(len(alphabet)) != UNKNOWN
        is_letter = np.array([LETTER.match(character) is not None for character in alphabet.characters])
        self._no_letters = np.where(self._known & ~is_letter, 0, -np.inf).astype(np.float32)
        self._symbols: dict[str, list[int]] = {}
        for symbol, character in enumerate(alphabet.characters):
            self._symbols.setdefault(fold(character), []).append(symbol)
        cached = lru_cache(CACHED_BYTES // (500 + 4 * len(alphabet)))
        self._after_prefix = cached(self._continuations)
        self.after = cached(lambda token: self._after_prefix(_word_so_far(token)))

    def after_typed(self, token: str) -> Floats:
        """A seed's last word is completed only if it is seldom a word as it stands."""
        prefix = _word_so_far(token)
        longer = sum(count for _, count in self._lexicon.continuations(prefix))
        is_whole = prefix and self._lexicon.count(prefix) >= WHOLE_WORD_SHARE * longer
        return self._no_letters if is_whole else self.after(token)

    def towards(self, targets: Iterable[str], token: str) -> Floats:
        """For a token that must spell one of some folded texts, perhaps with punctuation after it."""
        mask = np.full_like(self._no_letters, -np.inf)
        spelt = fold(token).lstrip(" ")
        for target in targets:
            if spelt.startswith(target):
                mask = np.maximum(mask, self._no_letters)
            elif target.startswith(spelt):
                mask[self._symbols.get(target[len(spelt)], [])] = 0
        if not token.strip():
            mask[self._symbols.get(" ", [])] = 0  # a line may be indented
        return mask

    def _continuations(self, prefix: str) -> Floats:
        # After "others’", the word may end, or go on as one that has the apostrophe in it.
        ending, continuations = self._lexicon.count(prefix.rstrip("'")), list(self._lexicon.continuations(prefix))
        total = max(1, ending + sum(count for _, count in continuations))
        shares = (self._no_letters == 0) * np.float32(ending / total if prefix else 1)
        for letter, count in continuations:
            shares[self._symbols.get(letter, [])] = count / total
        if self._may_invent:
            shares[self._known & (shares == 0)] = 1
        return np.where(shares > 0, -np.log(shares + 1e-30), -np.inf).astype(np.float32)


def _word_so_far(token: str) -> str:
    found = WORD_SO_FAR.search(fold(token))
    return found[0] if found else ""
