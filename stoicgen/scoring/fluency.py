"""Likelihood under the members' consensus."""

from stoicgen.scoring.inputs import Context, Sentence, Verdict

STEEPNESS = 3
SURPRISING = 12  # times the usual bits of a character, spent on one word


def fluency(sentence: Sentence, context: Context) -> Verdict:
    """1/2 for a sentence as likely, a character, as the corpus's own held-out text."""
    bits = sentence.bits.tolist()
    faults = [
        sentence.fault(index, index, "is unlikely here")
        for index, (start, end) in enumerate(sentence.spans)
        if sum(bits[start : end + 1]) > SURPRISING * context.usual_bits
    ]
    return Verdict(1 / (1 + (sum(bits) / len(bits) / context.usual_bits) ** STEEPNESS), faults)
