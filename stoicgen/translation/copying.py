"""Translating sentences so that what the models don't know comes through unchanged."""

from collections.abc import Iterator
from dataclasses import dataclass, field, replace

import numpy as np
import regex

from stoicgen.text.words import fold
from stoicgen.translation.beam import Hypothesis
from stoicgen.translation.literals import Span, find_literals
from stoicgen.translation.model import Model
from stoicgen.translation.placeholders import Masked, Placeholders

ATTEMPTS = 3  # with different placeholders, of which the likeliest translation is kept
LATER = 0.25  # off the score for each attempt before, since the fittest placeholders come first
# The probability that a known word adds to some word of the translation. One in many pieces is less likely to be known.
EVIDENCE_BY_PIECES = (0.2, 0.2, 0.45, 0.6, 0.75)
EVIDENCE_IF_RARE = 0.1


@dataclass(frozen=True)
class Searched:
    text: str
    spans: list[Span]
    source: Masked
    hypotheses: list[Hypothesis]  # the best first; none if the whole text is to be copied
    unknown: list[str] = field(default_factory=list)  # words that are no names, and seem not to have been translated


class CopyingSearch:
    def __init__(self, model: Model) -> None:
        self._model, self._placeholders = model, Placeholders(model)

    def __call__(self, texts: list[str], width: int, n_best: int) -> list[Searched]:
        """A sentence is searched again if it turns out to hold a name that the models don't know."""
        spans = [list(find_literals(text, self._model.source, self._placeholders.names)) for text in texts]
        found = self._search(texts, spans, width, n_best)
        again: dict[int, list[Span]] = {}
        for index, span in self._unknown(found):
            if span.kind == "rare":
                found[index].unknown.append(texts[index][span.start : span.end])
            else:
                marked = again.get(index, spans[index])
                again[index] = [replace(span, kind="name") if each == span else each for each in marked]
        mended = self._search([texts[index] for index in again], list(again.values()), width, n_best)
        for index, each in zip(again, mended, strict=True):
            found[index] = replace(each, unknown=found[index].unknown)
        return found

    def _search(self, texts: list[str], spans: list[list[Span]], width: int, n_best: int) -> list[Searched]:
        found = [Searched(text, each, self._mask(text, each), []) for text, each in zip(texts, spans, strict=True)]
        attempts = [
            (index, self._mask(each.text, each.spans, attempt) if attempt else each.source)
            for index, each in enumerate(found)
            if _has_words(each.text, _certain(each.spans))
            for attempt in range(ATTEMPTS if each.source.literals else 1)
        ]
        sources, constraints = [each.tokens for _, each in attempts], [each.constraints for _, each in attempts]
        ranked = self._model.search(sources, constraints, width, n_best)
        for (index, source), hypotheses in zip(attempts, ranked, strict=True):
            attempt = replace(found[index], source=source, hypotheses=hypotheses)
            found[index] = max(found[index], attempt, key=self._merit) if found[index].hypotheses else attempt
        return found

    def _merit(self, searched: Searched) -> tuple[int, float]:
        best = searched.hypotheses[0]
        return -len(
            searched.source.restore(self._model.target, best.tokens)[1]
        ), best.score - LATER * searched.source.attempt

    def _mask(self, text: str, spans: list[Span], attempt: int = 0) -> Masked:
        return self._placeholders.mask(text, _certain(spans), attempt)

    def _unknown(self, found: list[Searched]) -> Iterator[tuple[int, Span]]:
        """The uncertain words that were neither copied nor translated, with their sentences' numbers.

        A word was translated if some word of the translation grows much less likely once it is garbled.
        """
        doubts = [(index, span) for index, each in enumerate(found) for span in each.spans if self._is_lost(each, span)]
        sources, targets = [], []
        for index, span in doubts:
            each = found[index]
            # Its first letter stays, since models invent words that start with it.
            garbled = each.text[: span.start + 1] + "x" * (span.end - span.start - 1) + each.text[span.end :]
            sources += [each.source.tokens, self._mask(garbled, each.spans, each.source.attempt).tokens]
            targets += [each.hypotheses[0].tokens] * 2
        logs = self._model.log_probabilities(sources, targets)
        for (index, span), tokens, *both in zip(doubts, targets[::2], logs[::2], logs[1::2], strict=True):
            with_it, without = np.exp(np.add.reduceat(both, self._model.target.word_starts(tokens), axis=1))
            source, word = self._model.source, found[index].text[span.start : span.end]
            pieces = len(source.encode([word])[0]) - 1 if source.unit == "subwords" else 1
            needed = EVIDENCE_IF_RARE if span.kind == "rare" else EVIDENCE_BY_PIECES[: pieces + 1][-1]
            if (with_it - without).max() < needed:
                yield index, span

    def _is_lost(self, searched: Searched, span: Span) -> bool:
        if span.is_certain or not searched.hypotheses:
            return False
        word = regex.escape(fold(searched.text[span.start : span.end]))
        return not regex.search(rf"\b{word}\b", fold(self._model.target.decode(searched.hypotheses[0].tokens)))


def _certain(spans: list[Span]) -> list[Span]:
    return [span for span in spans if span.is_certain]


def _has_words(text: str, spans: list[Span]) -> bool:
    """Outside the spans."""
    edges = [0, *(edge for span in spans for edge in (span.start, span.end)), len(text)]
    return any(map(str.isalpha, "".join(text[start:end] for start, end in zip(edges[::2], edges[1::2], strict=True))))
