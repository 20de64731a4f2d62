"""Having something to say. Without this, "What then?" would win every round."""

from stoicgen.scoring.inputs import Context, Fault, Sentence, Verdict

FUNCTION_WORD = 0.9  # of the bits of the corpus's average word: a word with fewer says nothing by itself
HALF = 0.3  # so much content, in average words, scores 1/2


def substance(sentence: Sentence, context: Context) -> Verdict | None:
    """Rises with its few most telling words, so that a short maxim has as much as a long sentence."""
    if not context.unit.follows_on:
        return None
    lexicon = context.corpus.lexicon
    sizes = sorted(lexicon.bits(word) / lexicon.entropy - FUNCTION_WORD for word in set(sentence.words))
    content = sum(min(max(size, 0), 0.5) for size in sizes[-3:])
    value = content / (content + HALF) * (1.5 + HALF) / 1.5
    return Verdict(min(1, value), [Fault(0, len(sentence.text), "says little")] if value < 0.5 else [])
