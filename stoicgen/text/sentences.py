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

# Titles stand before a name, whether or not a corpus has them.
TITLES = frozenset("Mr Mrs Ms Mx Messrs Dr Prof Rev St Mt Capt Col Gen Lt Sgt Mme Mlle Hr Sra mr mrs dr".split())

ENDS_SENTENCE = re.compile(rf"[{STOPS}][{re.escape(CLOSING)}]*\Z")
_LAST_WORD = re.compile(r"[^\W\d_]+(?=\.\Z)")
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
        if found[0] == '"' and not open_marks and text[found.start() - 1 : found.start()].isdigit():
            continue  # inches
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
    """Whether text that is still being written may end here. With nothing after it to judge by, an initial goes on."""
    word = _word_before_stop(text)
    if not word:
        return ENDS_SENTENCE.search(text[-30:]) is not None
    is_initial = len(word) == 1 and word.isupper() and word != "I"
    return not is_initial and not _is_abbreviation(word, abbreviations)


def split_sentences(text: str, abbreviations: Container[str] = ()) -> Iterator[str]:
    """The sentences of finished prose. As in generated text, a quotation stays whole."""
    from sentencex import segment  # type: ignore[import-untyped]

    for paragraph in text.split("\n"):
        has_capitals = not paragraph.islower()
        start = end = 0
        # A lone surrogate can't be passed on; its stand-in has the same length.
        for piece in segment("en", paragraph.encode(errors="replace").decode()):
            word = _word_before_stop(paragraph[max(start, end - 40) : end].rstrip())
            runs_on = (has_capitals and piece[:1].islower()) or (word and _is_abbreviation(word, abbreviations))
            if not runs_on and (sentence := paragraph[start:end].strip()):
                yield sentence
                start = end
            end += len(piece)
        if sentence := paragraph[start:].strip():
            yield sentence


def _word_before_stop(text: str) -> str:
    found = _LAST_WORD.search(text[-30:]) if text.endswith(".") else None
    return found[0] if found else ""


def _is_abbreviation(word: str, abbreviations: Container[str]) -> bool:
    return word in TITLES or fold(word) in abbreviations
