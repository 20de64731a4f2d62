"""Putting a line together again from its translated parts."""

from stoicgen.translation.copying import Searched
from stoicgen.translation.parts import Part
from stoicgen.translation.results import Alternative, Translation
from stoicgen.translation.tokenisers import Tokeniser

MOST_NAMED = 10  # words in one note


def joined(line: str, parts: list[tuple[Part, Searched]], source: Tokeniser, target: Tokeniser) -> Translation:
    sentences = [searched for _, searched in parts if searched.hypotheses]
    ranks = range(max((len(each.hypotheses) for each in sentences), default=1))
    is_cut = any(each.hypotheses[0].is_cut for each in sentences)
    copied = [each.text[span.start : span.end] for _, each in parts for span in each.spans if span.is_certain]
    unplaced = [literal for each in sentences for literal in each.source.restore(target, each.hypotheses[0].tokens)[1]]
    unknown = [word for each in sentences for word in (*source.unknown_words(each.source.text), *each.unknown)]
    notes = [
        is_cut and "the translation did not end by itself, and stops at the length limit",
        unplaced and f"the models found no place for {_listed(unplaced)}, so it follows its sentence",
        unknown and f"the models seem not to know {_listed(unknown)}, so the translation may lack it",
    ]
    alternatives = [_alternative(parts, rank, target) for rank in ranks]
    return Translation(line, alternatives, is_cut, tuple(copied), tuple(note for note in notes if note), sentences)


def _alternative(parts: list[tuple[Part, Searched]], rank: int, target: Tokeniser) -> Alternative:
    """The nth of a line joins the nth of each part."""
    texts, scores = [], []
    for part, searched in parts:
        text = part.text
        if searched.hypotheses:
            hypothesis = searched.hypotheses[min(rank, len(searched.hypotheses) - 1)]
            text, _ = searched.source.restore(target, hypothesis.tokens)
            scores.append(hypothesis.score)
        texts.append(part.before + text + part.after)
    return Alternative(" ".join(filter(None, texts)), sum(scores) / max(1, len(scores)))


def _listed(words: list[str]) -> str:
    distinct = list(dict.fromkeys(words))
    more = f" and {len(distinct) - MOST_NAMED:,} more" if len(distinct) > MOST_NAMED else ""
    return ", ".join(f'"{word}"' for word in distinct[:MOST_NAMED]) + more
