"""Saying nothing twice."""

from itertools import pairwise

from stoicgen.scoring.inputs import Context, Sentence, Verdict


def repetition(sentence: Sentence, context: Context) -> Verdict:
    """Share of word pairs that are new to this sentence and the recent ones. A doubled word halves it."""
    pairs = list(pairwise(sentence.words))
    faults, seen = [], set()
    repeated = doubled = 0
    for index, pair in enumerate(pairs):
        if pair in seen or pair in context.recent_pairs:
            repeated += 1
            faults.append(sentence.fault(index, index + 1, "was said before"))
        seen.add(pair)
        if pair[0] == pair[1] and sentence.text[sentence.spans[index][1] : sentence.spans[index + 1][0]] == " ":
            doubled += 1
            faults.append(sentence.fault(index, index + 1, "is doubled"))
    return Verdict((1 - repeated / max(1, len(pairs))) * 0.5**doubled, faults)
