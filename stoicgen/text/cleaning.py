"""Making a text the same however it was saved, and laying it out for its kind."""

import re
import unicodedata
from collections.abc import Iterator
from itertools import pairwise

from stoicgen.text.kinds import LONGEST_WRAP, Kind, wrap_width
from stoicgen.text.sentences import ENDS_SENTENCE
from stoicgen.text.words import is_unspaced

LINE_END = re.compile("\r{1,2}\n|[\r\v\f\x85\u2028\u2029]")
COLOUR_CODE = re.compile(r"\x1b\[[0-9;]*m")
# Joiners (U+200C and U+200D) stay: Persian, Indic scripts and emoji need them.
INVISIBLE = re.compile("[\x00-\x08\x0e-\x1f\x7f-\x9f\xad\u200b\u202a-\u202e\u2060\u2066-\u2069\ufeff\ud800-\udfff]")
EMPHASIS = re.compile(r"(?<!\w)_(?=[^\s_])([^_\n]{1,300})(?<=\S)_(?!\w)")


def normalise(text: str) -> str:
    """One form of line ends and accents, and no control characters."""
    return unicodedata.normalize("NFC", INVISIBLE.sub("", LINE_END.sub("\n", COLOUR_CODE.sub("", text))))


def lay_out(text: str, kind: Kind) -> str:
    """Prose: a paragraph a line, blank lines between. Items: one a line. Verse: as it is. Each ends in one newline."""
    if kind == "verse":
        lines = text.split("\n")
        filled = [index for index, line in enumerate(lines) if line.strip()]
        laid_out = "\n".join(lines[filled[0] : filled[-1] + 1]) if filled else ""
    elif kind == "items":
        laid_out = "\n".join(filter(None, map(_single_spaced, text.split("\n"))))
    else:
        laid_out = "\n\n".join(map(_plain, _paragraphs(text)))
    return laid_out + "\n" if laid_out else ""


def _single_spaced(line: str) -> str:
    return " ".join(line.split())


def _plain(paragraph: str) -> str:
    """Drop the underscores that stand for italics."""
    return EMPHASIS.sub(r"\1", paragraph) if "_" in paragraph else paragraph


def _paragraphs(text: str) -> Iterator[str]:
    lines = text.split("\n")
    width = wrap_width(lines)
    gaps = sum(not line.strip() and bool(before.strip()) for before, line in pairwise(lines[:-1]))
    parted_by_blanks = gaps > len(lines) / 40

    def runs_on(before: str, line: str) -> bool:
        if len(before) > LONGEST_WRAP or width > LONGEST_WRAP:
            return line.lstrip()[0].islower() and not ENDS_SENTENCE.search(before[-12:])
        if parted_by_blanks:
            return True
        newly_indented = len(line) - len(line.lstrip()) > len(before) - len(before.lstrip())
        ended = ENDS_SENTENCE.search(before[-12:]) or len(before) < width / 2
        next_word = 1 if is_unspaced(line.lstrip()[0]) else len(line.split(maxsplit=1)[0])
        return not (newly_indented or (ended and len(before) + next_word < 0.9 * width))

    pieces: list[str] = []
    before = ""
    for line in [*map(str.rstrip, lines), ""]:
        if pieces and not (line and runs_on(before, line)):
            yield "".join(pieces)
            pieces = []
        if line:
            if pieces and not (is_unspaced(before[-1]) or is_unspaced(line.lstrip()[0])):
                pieces.append(" ")
            pieces.append(_single_spaced(line))
        before = line
