"""Having something to say. Without this, "What then?" would win every round."""

from stoicgen.scoring.inputs import Context, Fault, Sentence, Verdict


def substance(sentence: Sentence, context: Context) -> Verdict | None:
    """Rises with the number of different words, as far as a shortish sentence of the corpus; length past it is free."""
    if context.kind == "items":
        return None
    value = min(1, len(set(sentence.words)) / max(3, min(12, context.corpus.habits.short_words)))
    return Verdict(value, [Fault(0, len(sentence.text), "says little")] if value < 0.5 else [])
