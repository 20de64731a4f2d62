"""Telling prose, verse and lists apart."""

from itertools import pairwise
from statistics import mean
from typing import Literal

from stoicgen.text.sentences import ENDS_SENTENCE
from stoicgen.text.words import words_of

Kind = Literal["prose", "verse", "items"]
UNITS: dict[Kind, str] = {"prose": "sentence", "verse": "line", "items": "item"}
LONGEST_WRAP = 160  # a longer line was not wrapped by anyone


def wrap_width(lines: list[str]) -> int:
    """The length that nearly all lines keep within."""
    lengths = sorted(len(line.rstrip()) for line in lines[:: len(lines) // 50_000 + 1] if line.strip())
    return lengths[int(0.9 * len(lengths))] if lengths else 0


def guess_kind(text: str) -> Kind:
    middle = len(text) // 2
    sample = [line.rstrip() for line in text[max(0, middle - 100_000) : middle + 100_000].strip().split("\n")]
    lines = [line for line in sample if line]
    if len(lines) < 2:
        return "prose"
    words = mean(len(words_of(line)) for line in lines)
    ended = mean(bool(ENDS_SENTENCE.search(line[-12:])) for line in lines)
    punctuated = mean(not line[-1].isalnum() for line in lines)
    if words <= 3.2 and punctuated < 0.3:
        return "items"
    width = wrap_width(lines)
    followed = [(line, after) for line, after in pairwise(sample) if line and after]
    if width > LONGEST_WRAP * 0.75 or len(followed) < len(lines) / 5 or ended > 0.8:
        return "prose"
    # Wrapped prose fills its lines; a poet ends them at will, and usually starts the next with a capital.
    full = mean(len(line) + len(after.split()[0][:12]) >= 0.93 * width for line, after in followed)
    capitals = mean(after.lstrip()[0].isupper() for _, after in followed)
    if full > 0.7 and capitals < 0.6 and (width >= 50 or punctuated < 0.5):
        return "prose"
    has_stanzas = len(lines) - len(followed) > 1 + len(lines) / 50
    is_list = not has_stanzas and punctuated < 0.2 and words < 6 and len(set(lines)) > 0.95 * len(lines)
    return "items" if is_list else "verse"
