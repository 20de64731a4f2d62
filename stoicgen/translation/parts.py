"""Cutting a line into parts like those that a translator learned from, so that none of it is dropped."""

import math
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import pairwise

import regex

from stoicgen.store.manifest import TranslationManifest
from stoicgen.text.sentences import CLOSERS, unbalanced
from stoicgen.translation.lines import tidy
from stoicgen.translation.literals import EMOJI, LINK, find_literals
from stoicgen.translation.sentences import sentences_of
from stoicgen.translation.tokenisers import Tokeniser

# In order of preference: after a clause, after a word, anywhere.
BREAKS = [regex.compile(pattern) for pattern in (r"[,;:] |[，；、]", " ", "(?s).")]
ASIDE = regex.compile(rf"(?: ?(?:{LINK.pattern}|{EMOJI.pattern}))++ ?")
LONGEST_WORD = 40  # letters; a longer run of them may be cut
MANY_PIECES = 4  # of a word that is likely to be replaced by a placeholder


@dataclass(frozen=True)
class Part:
    """The models see only the text. What stands before and after it is copied."""

    before: str
    text: str
    after: str


def parts_of(line: str, source: Tokeniser, manifest: TranslationManifest) -> Iterator[Part]:
    """One for each sentence, or for each piece of a sentence that is too long."""
    line = tidy(line)
    sentences = list(sentences_of(line, source, manifest.abbreviations))
    strays = _unmatched(line) if len(sentences) > 1 else set()
    for start, end in sentences:
        sentence = line[start:end]
        # Models have seen no quotation that runs on past its sentence.
        marks = sorted(at for at in _unmatched(sentence) if start + at not in strays) if len(sentences) > 1 else []
        for part in _between(sentence, marks):
            yield from _short_enough(_peeled(part), source, manifest.longest_source)


def _unmatched(text: str) -> set[int]:
    return {at for places in unbalanced(text) for at in places}


def _between(sentence: str, marks: list[int]) -> Iterator[Part]:
    """The stretches of words between these marks. A mark goes with the side that it touches."""
    cuts = [0]
    for at in marks:
        opens = sentence[at - 1 : at] in " (" and not sentence[at + 1 : at + 2].isspace()
        cut = at if opens else at + 1
        if any(map(str.isalnum, sentence[cuts[-1] : cut])) and any(map(str.isalnum, sentence[cut : cut + 20])):
            cuts.append(cut)
    for start, end in pairwise([*cuts, len(sentence)]):
        first_word = next((at for at in range(start, end) if sentence[at].isalnum()), end)
        first = max((at + 1 for at in marks if start <= at < first_word), default=start)
        last = min((at for at in marks if first_word <= at < end), default=end)
        yield _narrowed(Part("", sentence[start:end].rstrip(), ""), first - start, last - start)


def _narrowed(part: Part, start: int, end: int) -> Part:
    """With all of its text but text[start:end] set aside, and any spaces around that."""
    inner = part.text[start:end]
    start += len(inner) - len(inner.lstrip())
    end = start + len(inner.strip())
    return Part(part.before + part.text[:start], part.text[start:end], part.text[end:] + part.after)


def _peeled(part: Part) -> Part:
    """Without the links and emoji at its ends, and the quotation marks around it. Other emoji move to its end."""
    for _ in range(2):  # outside the marks, then inside
        asides, size = [found.span() for found in ASIDE.finditer(part.text)], len(part.text)
        start = next((end for start, end in asides if start == 0), 0)
        part = _narrowed(part, start, next((start for start, end in asides if end == size), size))
        text = part.text
        if len(text) > 2 and text[-1] in CLOSERS.get(text[0], "") and not {text[0], text[-1]} & set(text[1:-1]):
            part = _narrowed(part, 1, len(text) - 1)
    if not any(map(str.isalpha, LINK.sub("", EMOJI.sub("", part.text)))):
        return Part(part.before + part.text, "", part.after)
    if emoji := "".join(EMOJI.findall(part.text)):
        text = regex.sub(r" (?=[.,]|\Z)", "", " ".join(EMOJI.sub(" ", part.text).split()))
        return Part(part.before, text, f" {emoji}{part.after}")
    return part


def _short_enough(part: Part, source: Tokeniser, longest: int) -> Iterator[Part]:
    text, cuts = part.text, []
    if (length := len(source.encode([text])[0])) > longest:
        literals = [text[span.start : span.end] for span in find_literals(text, source) if span.kind != "rare"]
        length -= sum(len(tokens) - 2 for tokens in source.encode(literals) if len(tokens) > MANY_PIECES)
    if length > longest:
        whole = regex.finditer(rf"{LINK.pattern}|\d[\d.,:/-]*|(?<!\S)[!-\u0dff]{{1,{LONGEST_WORD}}}(?!\S)", text)
        ends = {at: found.end() for found in whole for at in range(found.start() + 1, found.end())}
        # Cut near evenly spaced places, so that the work stays in proportion to the length.
        size = len(text) / math.ceil(length / longest)
        places = (_break_near(text, size * index, size / 3) for index in range(1, round(len(text) / size)))
        cuts = sorted({ends.get(place, place) for place in places} - {0, len(text)})
    if not cuts:
        yield part
        return
    for start, end in pairwise([0, *cuts, len(text)]):
        piece = Part("" if start else part.before, text[start:end].strip(), "" if end < len(text) else part.after)
        yield from _short_enough(_peeled(piece), source, longest)


def _break_near(text: str, place: float, reach: float) -> int:
    first, last = int(place - reach), min(len(text) - 1, math.ceil(place + reach))
    options = ([found.end() for found in pattern.finditer(text, first, last)] for pattern in BREAKS)
    return min(next(filter(None, options), [max(1, first)]), key=lambda end: abs(end - place))
