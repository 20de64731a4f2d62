"""Finding what a translator must copy, since it can't translate it: links, numbers, symbols and unknown names."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Literal

import regex

from stoicgen.text import addresses
from stoicgen.text.words import GLYPH
from stoicgen.translation.names import Guess, guess_name
from stoicgen.translation.tokenisers import Tokeniser

LINK = regex.compile(rf"(?:{addresses.EMAIL}|{addresses.LINK}|{addresses.HANDLE}|(?<!\w)#[^\W\d]\w*)")
EMOJI = regex.compile(r"(?=[\p{Extended_Pictographic}\p{Regional_Indicator}]|[\d#*]\ufe0f?\u20e3)\X")
_SPACED = rf"[\p{{L}}\p{{M}}--{GLYPH.pattern}]"
_DIGITS = r"\d++(?:[.,:/'–-]\d++| \d{3}(?!\d))*+"
_CANDIDATE = regex.compile(
    rf"(?P<link>{LINK.pattern})"
    rf"|(?P<number>(?:(?<!\S)[-+−#])?\p{{Sc}}?{_DIGITS}(?:{_SPACED}[{_SPACED}\d]{{0,2}}\b| ?(?:[%‰\p{{Sc}}]|°[CF]?))?)"
    rf"|(?P<code>{_SPACED}++\d[{_SPACED}\d]*+)"
    rf"|{_SPACED}++(?:[-'’&]\p{{Lu}}{_SPACED}*+|['’]t\b)*+|{GLYPH.pattern}++|(?P<symbol>[\p{{S}}\p{{No}}§]\p{{M}}*)",
    regex.V1,
)


@dataclass(frozen=True)
class Span:
    start: int
    end: int
    kind: Literal["number"] | Guess  # links and the like count as names

    @property
    def is_certain(self) -> bool:
        return self.kind in ("number", "name")


def find_literals(text: str, source: Tokeniser, names: frozenset[str] = frozenset()) -> Iterator[Span]:
    """`names` are known ones, which are still doubtful because models mix them up."""
    for found in _CANDIDATE.finditer(text):
        if found.lastgroup in ("link", "number", "code"):
            yield Span(*found.span(), "number" if found.lastgroup == "number" else "name")
            continue
        word = found[0]
        if word[-2:] in ("'t", "’t"):  # "Haven't" is nobody's name
            continue
        if 2 * source.count_unknown(word) > len(word):
            yield Span(*found.span(), "name")
        elif word in names:
            yield Span(*found.span(), "doubtful")
        elif word != word.lower() and (guess := guess_name(found, source)):
            yield Span(*found.span(), guess)
