"""Words that belong together."""

import math

from stoicgen.scoring.inputs import Context, Fault, Sentence, Verdict

SPREAD = 1.5  # bits a word


def coherence(sentence: Sentence, context: Context) -> Verdict | None:
    """How many bits a word the members save over the words' frequencies alone (SLOR); 1/2 where they save a fifth.

    Unlike fluency, it gains nothing from common words.
    """
    if not context.corpus.habits.has_words or not sentence.words:
        return None
    lexicon = context.corpus.lexicon
    # The first word has nothing to follow from, and it and the stop would weigh on a short sentence most.
    spent = float(sentence.bits[sentence.spans[0][1] : sentence.spans[-1][1]].sum())
    saved = (sum(map(lexicon.bits, sentence.words[1:])) - spent) / max(1, len(sentence.words) - 1)
    value = 0.5 + 0.5 * math.tanh((saved - 0.2 * lexicon.entropy) / (2 * SPREAD))
    return Verdict(value, [Fault(0, len(sentence.text), "doesn't hang together")] if value < 0.05 else [])
