"""An ending, balanced quotes and brackets, and spacing."""

import re

from stoicgen.scoring.inputs import Context, Fault, Sentence, Verdict
from stoicgen.text.sentences import ENDS_SENTENCE, unbalanced

BAD_SPACING = re.compile(r"(?<=\S)  +|(?<=\w) [,.](?![.\d])|[,;](?=[^\W\d_])|(?<=[(\[]) | (?=[)\]])|[,;:][,;]")


def punctuation(sentence: Sentence, context: Context) -> Verdict:
    """Each fault halves the score."""
    text = sentence.text
    opened, stray = unbalanced(text)
    faults = [Fault(at, at + 1, "is never closed") for at in opened]
    faults += [Fault(at, at + 1, "closes nothing") for at in stray]
    if context.corpus.habits.has_words:
        faults += [Fault(*found.span(), "is badly spaced") for found in BAD_SPACING.finditer(text)]
    if context.unit.ends_at_stop:
        if not ENDS_SENTENCE.search(text[-12:]):
            faults.append(Fault(text.rfind(" ") + 1, len(text), "has no stop after it"))
        if context.corpus.habits.capitalised and text[0].islower():
            faults.append(Fault(0, len(text.split()[0]), "needs a capital"))
    return Verdict(0.5 ** len(faults), faults)
