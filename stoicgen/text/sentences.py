"""Where a sentence ends, and which quotes and brackets are open."""

import re
from collections.abc import Container, Iterator

from stoicgen.text.words import fold

SPACED_STOPS = ".!?…।؟։።"
UNSPACED_STOPS = "。．！？"
STOPS = SPACED_STOPS + UNSPACED_STOPS
BRACKETS = {"(": ")", "[": "]", "{": "}", "（": "）", "「": "」", "『": "』", "《": "》", "【": "】"}
# A mark such as “ opens in English and closes in German; what is open at the time tells which.
CLOSERS = BRACKETS | {"“": '”"', "„": "“”", "«": "»", "»": "«", "‘": "’", "‚": "‘", '"': '"”'}
CLOSING = "".join(sorted(set("".join(CLOSERS.values()) + "'")))
MARKS = frozenset(CLOSERS) | frozenset(CLOSING) - {"'"}

_STOP = rf"[{STOPS}][{re.escape(CLOSING)}]*"
ENDS_SENTENCE = re.compile(rf"{_STOP}\Z")
_BREAK = re.compile(rf"{_STOP}(?=\s+(\S))|[{UNSPACED_STOPS}]+[”’）」』\"]*(?=(\S))")
_LAST_WORD = re.compile(r"[^\W\d_]+\Z")
_MARK = re.compile(rf"(?<!\w)’|’(?!\w)|[{re.escape(''.join(sorted(MARKS - {'’'})))}]")


def after_mark(open_marks: str, mark: str) -> str | None:
    """The marks that are open after one more, or None if it closes nothing."""
    if open_marks and mark in CLOSERS[open_marks[-1]]:
        return open_marks[:-1]
    if mark in CLOSERS:
        return open_marks + mark
    return open_marks if mark == "’" else None  # an apostrophe, as in "the gods’ will"


def unbalanced(text: str) -> tuple[list[int], list[int]]:
    """Positions of the marks that are left open, and of those that close nothing."""
    open_marks = ""
    opened: list[int] = []
    stray = []
    for found in _MARK.finditer(text):
        after = after_mark(open_marks, found[0])
        if after is None:
            stray.append(found.start())
            continue
        if len(after) > len(open_marks):
            opened.append(found.start())
        del opened[len(after) :]
        open_marks = after[-50:]
    return opened, stray


def ends_sentence(text: str, abbreviations: Container[str]) -> bool:
    tail = text[-30:]
    if tail.endswith(".") and (word := _LAST_WORD.search(tail[:-1])):
        is_initial = len(word[0]) == 1 and word[0].isupper() and word[0] != "I"
        return not is_initial and fold(word[0]) not in abbreviations
    return ENDS_SENTENCE.search(tail) is not None


def split_sentences(text: str, abbreviations: Container[str] = ()) -> Iterator[str]:
    """The sentences of prose. As in generated text, a quotation stays whole."""
    for paragraph in text.split("\n"):
        start = 0
        has_capitals = not paragraph.islower()
        for found in _BREAK.finditer(paragraph):
            sentence = paragraph[start : found.end()]
            if (has_capitals and (found[1] or found[2]).islower()) or not ends_sentence(sentence, abbreviations):
                continue
            if len(sentence) > 1000 or not unbalanced(sentence)[0]:
                yield sentence.strip()
                start = found.end()
        if paragraph[start:].strip():
            yield paragraph[start:].strip()
