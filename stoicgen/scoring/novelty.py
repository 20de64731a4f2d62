"""Copying nothing from the corpus."""

from itertools import groupby

from stoicgen.scoring.inputs import Context, Fault, Sentence, Verdict
from stoicgen.text.phrases import COPY, RUN

COPIED = "stands in the corpus"
SHORTEST_COPIED_LINE = 4  # words; a shorter line of verse, such as a speaker's name, is nobody's own


def copies_line(text: str, words: int, context: Context) -> bool:
    is_whole = not context.unit.ends_at_stop and (words >= SHORTEST_COPIED_LINE or not context.unit.follows_on)
    return is_whole and context.corpus.phrases.has_line(text)


def novelty(sentence: Sentence, context: Context) -> Verdict:
    """Share of words outside runs of eight or more from the corpus; 0 for one of its lines or items."""
    hashes = sentence.hashes
    if copies_line(sentence.text, len(hashes), context):
        return Verdict(0, [Fault(0, len(sentence.text), COPIED)])
    copied: set[int] = set()
    faults = []
    starts = range(len(hashes) - RUN + 1)
    for is_known, group in groupby(starts, lambda start: context.corpus.phrases.has_run(hashes[start : start + RUN])):
        first, *rest = group
        if is_known and len(rest) + RUN >= COPY:
            copied.update(range(first, rest[-1] + RUN))
            faults.append(sentence.fault(first, rest[-1] + RUN - 1, COPIED))
    return Verdict(1 - len(copied) / max(1, len(hashes)), faults)
