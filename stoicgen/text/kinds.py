"""Telling prose, verse and lists apart."""

from itertools import pairwise
from statistics import mean, median
from typing import Literal

from stoicgen.text.sentences import ENDS_SENTENCE, STOPS
from stoicgen.text.words import is_unspaced, words_of

Kind = Literal["prose", "verse", "items"]
LONGEST_WRAP = 160  # a longer line was not wrapped by anyone
USUAL_POST = 180  # characters, at most, at the median
LONGEST_POST = 500
FEWEST_SENTENCES = 10  # fewer lines that end as sentences do are taken for paragraphs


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
    are_apart = len(followed) < len(lines) / 5
    neighbours = list(pairwise(lines)) if are_apart else followed
    # Wrapped prose fills its lines; a poet ends them at will, and usually starts the next with a capital.
    full = mean(len(line) + len(after.split()[0][:12]) >= 0.93 * width for line, after in neighbours)
    capitals = mean(after.lstrip()[0].isupper() for _, after in neighbours)
    has_sentences = any(stop in line for line in lines for stop in STOPS) or is_unspaced(lines[0][-1])
    if full > 0.7 and capitals < 0.6 and (width >= 50 or punctuated < 0.5) and ended <= 0.8 and has_sentences:
        return "prose"
    is_ungrouped = ended < 0.5 if are_apart else len(lines) - len(followed) <= 1 + len(lines) / 50
    is_enough = len(lines) >= FEWEST_SENTENCES or (ended < 0.2 and not are_apart)
    if is_ungrouped and is_enough and _stand_alone(lines):
        return "items"
    return "prose" if width > LONGEST_WRAP * 0.75 or are_apart or ended > 0.8 else "verse"


def guess_kind_of_messages(texts: list[str]) -> Kind:
    """Of the rows of a table, and the like: short ones are items, unless most are poems."""
    sample = texts[:: len(texts) // 1000 + 1] or [""]
    have_lines = 2 * sum(text.count("\n") - 2 * text.count("\n\n") > 1 for text in sample) > len(sample)
    if have_lines and guess_kind("\n\n".join(sample)) != "prose":
        return "verse"
    return "items" if median(map(len, sample)) <= USUAL_POST else "prose"


def _stand_alone(lines: list[str]) -> bool:
    """Whether lines are posts or titles. A poem's run on, songs have choruses, and a story has speech."""
    runs_on = mean(line[-1] in ",;:，、；" for line in lines)
    repeated = 1 - len(set(pairwise(lines))) / (len(lines) - 1)
    quoted = mean(line.lstrip()[0] in "\"'“‘„«»「—" for line in lines)
    are_short = median(map(len, lines)) <= USUAL_POST and mean(len(line) > LONGEST_POST for line in lines) < 0.02
    return are_short and runs_on < 0.08 and not 0.1 < repeated < 0.5 and quoted < 0.15
