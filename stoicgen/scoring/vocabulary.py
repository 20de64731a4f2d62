"""Real words."""

from stoicgen.scoring.inputs import Context, Sentence, Verdict


def vocabulary(sentence: Sentence, context: Context) -> Verdict | None:
    """1 with only the corpus's words; 1/2 with one other, 1/3 with two, and so on."""
    if not context.corpus.habits.has_words:
        return None
    strangers = [index for index, word in enumerate(sentence.words) if word not in context.corpus.lexicon]
    faults = [sentence.fault(index, index, "is not in the corpus") for index in strangers]
    return Verdict(1 / (1 + len(strangers)) if sentence.words else 0, faults)
