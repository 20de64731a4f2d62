"""Characters to symbols and back."""

import re
import unicodedata
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from functools import cached_property
from typing import Self

import numpy as np
from numpy.typing import NDArray

from stoicgen import limits

Symbols = NDArray[np.uint16]
UNKNOWN, BOUNDARY = 0, 1  # the boundary is the newline, which ends a paragraph, a line or an item
RESERVED = "\0\n"
CODE_POINTS = 0x110000
CHUNK = 1 << 22
PLAINER = {"‘": "'", "’": "'", "“": '"', "”": '"', "„": '"', "—": "-", "–": "-", "\t": " ", "\xa0": " ", "\r": " "}
CURLED = {"'": "‘’", '"': "“”"}


@dataclass(frozen=True)
class Alphabet:
    """A symbol is a character's place in `characters`, which only ever grows at its end."""

    characters: str = RESERVED

    def __len__(self) -> int:
        return len(self.characters)

    def extended(self, texts: Iterable[str]) -> Self:
        counts = np.zeros(CODE_POINTS, np.int64)
        for text in texts:
            for codes in _code_points(text):
                found = np.bincount(codes)
                counts[: len(found)] += found
        counts[[ord(character) for character in self.characters]] = 0
        new = np.flatnonzero(counts)
        commonest = new[np.argsort(-counts[new], kind="stable")][: limits.ALPHABET - len(self)]
        return type(self)(self.characters + "".join(map(chr, commonest)))

    def encode(self, text: str) -> Symbols:
        return np.concatenate([self._table[codes] for codes in _code_points(text)] or [np.zeros(0, np.uint16)])

    def decode(self, symbols: Iterable[int]) -> str:
        return "".join(self.characters[symbol] for symbol in symbols)

    def adapt(self, typed: str, unusual: str = "") -> str:
        """Typed text with lookalikes in place of characters that are unknown or unusual. It has the same length."""
        usual = set(self.characters) - set(unusual)

        def lookalike(found: re.Match[str]) -> str:
            character = found[0]
            opens = found.start() == 0 or typed[found.start() - 1] in " \n([—"
            options = [
                CURLED.get(character, character * 2)[not opens],
                PLAINER.get(character, character),
                character.swapcase(),
                unicodedata.normalize("NFKD", character)[0],
            ]
            return next((each for each in options if each in usual), character)

        return re.sub(f"[^{re.escape(''.join(sorted(usual)))}]", lookalike, typed)

    @cached_property
    def _table(self) -> Symbols:
        table = np.zeros(CODE_POINTS, np.uint16)
        table[[ord(character) for character in self.characters]] = np.arange(len(self))
        return table


def _code_points(text: str) -> Iterator[NDArray[np.uint32]]:
    for start in range(0, len(text), CHUNK):
        yield np.frombuffer(text[start : start + CHUNK].encode("utf-32-le", "surrogatepass"), np.uint32)
