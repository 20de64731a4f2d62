"""Cutting a line into parts like those that a translator learned from, so that none of it is dropped."""

import math
import re
from collections.abc import Iterator

from stoicgen.store.manifest import TranslationManifest
from stoicgen.text.sentences import split_sentences
from stoicgen.translation.tokenisers import Tokeniser

# In order of preference: after a clause, after a word, anywhere.
BREAKS = [re.compile(pattern) for pattern in (r"[,;:] |[，；、]", " ", "(?s).")]
# "am 3. Mai" and "z. B." go on, whether or not the training pairs had them.
RUNS_ON = re.compile(r"(?<!\w)(\d{1,2}|[^\W\d])\.\Z")


def parts_of(line: str, tokeniser: Tokeniser, manifest: TranslationManifest) -> Iterator[list[int]]:
    """The tokens of each sentence, or of each piece of a sentence that is too long."""
    sentences: list[list[str]] = []
    for sentence in split_sentences(line, manifest.abbreviations):
        if not sentences or not RUNS_ON.search(sentences[-1][-1][-4:]):
            sentences.append([])
        sentences[-1].append(sentence)
    for pieces in sentences:
        yield from _short_enough(" ".join(pieces), tokeniser, manifest.longest_source)


def _short_enough(text: str, tokeniser: Tokeniser, longest: int) -> Iterator[list[int]]:
    (tokens,) = tokeniser.encode([text])
    if len(tokens) <= longest or len(text) < 2:
        yield from [tokens] if len(tokens) > 1 else []
        return
    # Cut near evenly spaced places, so that the work stays in proportion to the length.
    size = len(text) / math.ceil(len(tokens) / longest)
    places = [_break_near(text, size * index, size / 3) for index in range(1, round(len(text) / size))]
    for start, end in zip([0, *places], [*places, len(text)], strict=True):
        yield from _short_enough(text[start:end].strip(), tokeniser, longest)


def _break_near(text: str, place: float, reach: float) -> int:
    first, last = int(place - reach), min(len(text) - 1, math.ceil(place + reach))
    options = ([found.end() for found in pattern.finditer(text, first, last)] for pattern in BREAKS)
    return min(next(filter(None, options), [max(1, first)]), key=lambda end: abs(end - place))
