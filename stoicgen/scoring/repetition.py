"""Saying nothing twice."""

from itertools import pairwise

from stoicgen.scoring.inputs import RECENT_WORDS, Context, Sentence, Verdict


def repetition(sentence: Sentence, context: Context) -> Verdict:
    """Share of word pairs that are new to this sentence and the recent ones. A doubled word halves it.

    A pair as common in the corpus as "of the" may come again in a later sentence.
    """
    pairs = list(pairwise(sentence.words))
    faults, seen = [], set()
    repeated = doubled = 0
    for index, pair in enumerate(pairs):
        if pair in seen or (pair in context.recent_pairs and not _is_stock(sentence, index, context)):
            repeated += 1
            faults.append(sentence.fault(index, index + 1, "was said before"))
        seen.add(pair)
        if pair[0] == pair[1] and sentence.text[sentence.spans[index][1] : sentence.spans[index + 1][0]] == " ":
            doubled += 1
            faults.append(sentence.fault(index, index + 1, "is doubled"))
    return Verdict((1 - repeated / max(1, len(pairs))) * 0.5**doubled, faults)


def _is_stock(sentence: Sentence, index: int, context: Context) -> bool:
    count = context.corpus.phrases.pair_count(*sentence.hashes[index : index + 2])
    return (count - 1) * RECENT_WORDS > context.corpus.lexicon.total
