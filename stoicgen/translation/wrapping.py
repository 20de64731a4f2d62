"""Joining the lines of hard-wrapped paragraphs, while a list, or a sentence a line, keeps its lines."""

from collections.abc import Iterable, Iterator
from itertools import groupby, pairwise

from stoicgen.text.sentences import ENDS_SENTENCE
from stoicgen.text.words import is_unspaced

NARROWEST = 30  # columns; nobody wraps to fewer
FULL = 0.85  # of the widest line: a line that the next word would take past this had no room for it


def unwrapped(lines: Iterable[str]) -> Iterator[str]:
    """Blank lines stay."""
    for is_text, group in groupby(map(str.strip, lines), bool):
        block = list(group)
        yield from _paragraphs(block) if is_text else block


def _paragraphs(lines: list[str]) -> list[str]:
    width = max(map(_columns, lines))
    ended = [bool(ENDS_SENTENCE.search(line[-12:])) for line in lines]
    full = [_columns(line) + 1 + len(after.split()[0][:20]) > FULL * width for line, after in pairwise(lines)]
    is_wrapped = any(is_full and not has_ended for is_full, has_ended in zip(full, ended, strict=False))
    if width < NARROWEST or not is_wrapped or not (any(ended) or all(full)):
        return lines
    pieces = [lines[0]]
    for (line, after), is_full, has_ended in zip(pairwise(lines), full, ended, strict=False):
        runs_on = (is_full or (after[0].islower() and not has_ended)) and not after.startswith(("- ", "* ", "• "))
        pieces += ["\n" if not runs_on else "" if is_unspaced(line[-1]) else " ", after]
    return "".join(pieces).split("\n")


def _columns(line: str) -> int:
    return len(line) + sum(map(is_unspaced, line))
