"""Where the sentences of a line end, in a language that only the translator's vocabulary hints at.

sentencex decides, but it keeps a quotation whole, and a model that is given two sentences drops one.
"""

from collections.abc import Container, Iterator
from functools import lru_cache

import regex
from sentencex import get_sentence_boundaries  # type: ignore[import-untyped]

from stoicgen.text.sentences import CLOSING, MARKS, STOPS, UNSPACED_STOPS
from stoicgen.text.words import fold
from stoicgen.translation.literals import EMOJI, LINK
from stoicgen.translation.names import DETERMINER
from stoicgen.translation.tokenisers import Tokeniser

LANGUAGES = ("en", "de", "fr", "es", "it", "pt", "nl", "pl", "ru")  # whose abbreviations a small letter may follow
_CLOSERS = rf"(?P<closers>(?:[{regex.escape(CLOSING)}]| [»”](?!\S))*+)"
_END = regex.compile(
    rf"(?P<stop>[{UNSPACED_STOPS}]++)(?P<closers>[”’）」』\"]*+)"
    rf"|(?P<stop>[{STOPS}]++){_CLOSERS}(?: |(?<=\p{{Ll}}{{2}}.)(?=\p{{Lu}}\p{{Ll}}|{EMOJI.pattern}))"
    rf"|{EMOJI.pattern} ?(?=\p{{Lu}})"
)
_QUOTING = regex.compile(rf"[{regex.escape(''.join(sorted(MARKS - {'’'})))}]|(?<!\w)['’]|['’](?!\w)")
_SMALL_START = regex.compile(rf"(?<=[{STOPS}] {{1,4}})\p{{Ll}}")
_WORD_BEFORE = regex.compile(r"(?r)[\w.]*\Z")
_WORD_AFTER = regex.compile(r"[^\w,;:]{0,8}(\w*)")
_ORDINAL = regex.compile(rf"\b{DETERMINER} (?:\d+\. \w+ )?\d{{1,3}}\Z")


def sentences_of(line: str, source: Tokeniser, abbreviations: Container[str]) -> Iterator[tuple[int, int]]:
    """Where each starts and ends."""
    line = LINK.sub(lambda link: "X" * len(link[0]), line)
    start = 0
    if candidates := [found for found in _END.finditer(line) if found.end() < len(line)]:
        ends = _ends(line, source.language or "en")
        for found in candidates:
            if _is_end(found, found.end("stop") in ends, source, abbreviations):
                yield start, found.end()
                start = found.end()
    yield start, len(line)


def _ends(line: str, language: str) -> set[int]:
    """By sentencex, with quotation marks and small first letters hidden from it."""
    plain = _SMALL_START.sub(lambda letter: letter[0].upper()[0], _QUOTING.sub(" ", line))
    return {each["start_index"] + len(each["text"].rstrip()) for each in get_sentence_boundaries(language, plain)}


def _is_end(found: regex.Match[str], by_library: bool, source: Tokeniser, abbreviations: Container[str]) -> bool:
    before = found.string[max(0, found.start() - 40) : found.start()]
    word, after = _WORD_BEFORE.findall(before)[-1], _WORD_AFTER.findall(found.string, found.end(), found.end() + 40)[0]
    if not found["stop"]:
        return source.has_word(after.lower())  # an emoji serves as a stop
    if after[:1].islower() and (found["closers"] or found["stop"].endswith(("..", "…"))):
        return False  # "Is it dry?" he said.
    if found["stop"] != ".":
        return True
    if fold(word) in abbreviations or (source.language == "de" and _ORDINAL.search(before)):
        return False
    if word.isdigit():
        return by_library and not (after[:1].islower() and len(word) < 3 and not source.language)  # "den 3. maj"
    # sentencex takes some everyday words for abbreviations: "no", "sat".
    if len(word) > 1 and word.islower() and source.has_word(word) and source.has_word(after, after.lower()):
        return True
    return by_library and not (after[:1].islower() and (len(word) == 1 or _is_abbreviation(word)))


@lru_cache(4096)
def _is_abbreviation(word: str) -> bool:
    return any(len(word) + 3 not in _ends(f"A {word}. Xx yy.", language) for language in LANGUAGES)
