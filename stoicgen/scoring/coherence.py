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
    saved = (sum(map(lexicon.bits, sentence.words)) - float(sentence.bits.sum())) / len(sentence.words)
    value = 0.5 + 0.5 * math.tanh((saved - 0.2 * lexicon.entropy) / (2 * SPREAD))
    return Verdict(value, [Fault(0, len(sentence.text), "doesn't hang together")] if value < 0.05 else [])
