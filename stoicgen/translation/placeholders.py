"""Stand-ins for what must be copied. The models translate the stand-in, and so choose where the real thing goes."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property

import regex

from stoicgen.text.sentences import STOPS
from stoicgen.text.words import LETTER, fold, words_of
from stoicgen.translation.constraints import Constraint
from stoicgen.translation.literals import Span
from stoicgen.translation.model import Model
from stoicgen.translation.tokenisers import BLANK, END, SPECIAL, Tokeniser

MOST_TRIED, MOST_KEPT = 300, 8  # of the words that both vocabularies have
COMMON = 800  # tokens, which are numbered in order of frequency
NAME_BONUS, COMMON_BONUS = 2, -2  # nats
_REST_OF_WORD = regex.compile(rf"\A{LETTER.pattern}+", regex.V1)
PLAIN_MARKS = {"’": "'", "‘": "'", "“": '"', "”": '"', "„": '"'}  # for models that never saw the curly ones


@dataclass(frozen=True)
class Masked:
    """A sentence with placeholders in it."""

    text: str
    tokens: list[int]
    literals: dict[str, list[str]]  # what each placeholder stands for, in order; "" has those that got none
    constraints: list[Constraint]
    attempt: int

    def restore(self, target: Tokeniser, tokens: list[int]) -> tuple[str, list[str]]:
        """The translation, and the literals that found no place in it, which follow it."""
        placed, left = self._fill(target, tokens)
        text, *pieces = target.decode(tokens, placed).split(BLANK)
        for literal, piece in zip(placed.values(), pieces, strict=True):
            text += " " * _is_letter(text[-1:]) + literal + _REST_OF_WORD.sub("", piece)
        return " ".join([text, *left]).strip(), left

    def labels(self, tokeniser: Tokeniser, tokens: list[int]) -> list[str]:
        placed, _ = self._fill(tokeniser, tokens)
        return [placed.get(at, label) for at, label in enumerate(tokeniser.labels(tokens))]

    def _fill(self, tokeniser: Tokeniser, tokens: list[int]) -> tuple[dict[int, str], list[str]]:
        waiting = {placeholder: list(literals) for placeholder, literals in self.literals.items()}
        labels = map(fold, tokeniser.labels(tokens)) if waiting else ()
        placed = {at: waiting[label].pop(0) for at, label in enumerate(labels) if waiting.get(label)}
        return placed, [literal for literals in waiting.values() for literal in literals]


def _is_letter(character: str) -> bool:
    return character.isdigit() or character == BLANK or LETTER.match(character) is not None


class Placeholders:
    """Digits stand for numbers, and for the rest, words that the models copy, such as "Tom"."""

    def __init__(self, model: Model) -> None:
        self._model = model
        self._plain = {ord(mark): plain for mark, plain in PLAIN_MARKS.items() if model.source.count_unknown(mark)}

    def mask(self, text: str, spans: Sequence[Span], attempt: int = 0) -> Masked:
        """Each attempt tries other placeholders."""
        literals: dict[str, list[str]] = defaultdict(list)
        taken, pieces, done = set(words_of(text)) if spans else set(), [], 0
        for span in _merged(text, spans):
            literal = text[span.start : span.end]
            options = self._options(literal, span.kind == "number", taken)
            options = options[attempt:] + options[:attempt]
            chosen = min(options, key=lambda option: len(literals.get(fold(option), ())), default="")
            literals[fold(chosen)].append(literal)
            gap = " " * _is_letter(text[span.start - 1 : span.start])
            pieces += [text[done : span.start], gap, chosen]
            done = span.end
        # Left to itself, the search would tack on after the stop what has no place.
        stops = [token for stop in STOPS for token in self._spellings.get(stop, ())] if literals else []
        constraints = [Constraint(self._spellings[each], len(literals[each]), stops) for each in literals if each]
        if any(map(str.isdigit, literals)):  # or the models might add digits of their own
            others = [each for label, each in self._spellings.items() if label.isdigit() and label not in literals]
            constraints.append(Constraint([token for tokens in others for token in tokens], 0))
        text = " ".join("".join([*pieces, text[done:]]).translate(self._plain).split())
        return Masked(text, self._model.source.encode([text])[0], dict(literals), constraints, attempt)

    def _options(self, literal: str, is_number: bool, taken: set[str]) -> list[str]:
        own = [literal] if literal in self._digits or literal in self.names else []
        digits = [digit for digit in self._digits if digit not in "01"]  # which would make a plural singular
        words = [word for word in self._words if fold(word) not in taken]
        # Models that have seldom seen a digit may place a word more surely.
        sure = max(2, sum(digit in self._model.target.words for digit in digits))
        return own + (digits[:sure] + words[:1] + digits[sure:] + words[1:] if is_number else words + digits)

    @cached_property
    def names(self) -> frozenset[str]:
        """The words that both languages write only with a capital."""
        sides = (self._model.source, self._model.target)
        capitals = set.intersection(
            *({word for word in side.words if word.istitle() and len(word) > 2} for side in sides)
        )
        return frozenset(word for word in capitals if not any(word.lower() in side.words for side in sides))

    @cached_property
    def _spellings(self) -> dict[str, list[int]]:
        """The target's tokens for each word, whatever their case and spacing."""
        target, spellings = self._model.target, defaultdict(list)
        for token in range(len(SPECIAL), len(target)):
            spellings[fold(target.decode([token]))].append(token)
        return dict(spellings)

    @cached_property
    def _digits(self) -> list[str]:
        """Those that can start a word come first; then high ones, as "2" might be written for a "two" in the text."""
        known = [
            each for each in "9876543210" if each in self._spellings and not self._model.source.count_unknown(each)
        ]
        return sorted(known, key=lambda digit: digit not in self._model.target.words)

    @cached_property
    def _words(self) -> list[str]:
        """By how surely each, alone, is translated as itself and no more: "New" would bring "York" with it.

        A common word might also be written for another.
        """
        source, target = self._model.source, self._model.target
        written = {fold(word): token for word, token in reversed(target.words.items())}
        shared = [word for word in source.words if len(word) > 2 and word.isalpha() and fold(word) in written]
        shared = sorted(shared, key=lambda word: word not in self.names)[:MOST_TRIED]
        stop = self._spellings.get(".", [END])[0]
        targets = [[target.words.get(word, written[fold(word)]), stop] for word in shared]
        logs = self._model.log_probabilities(source.encode(shared), targets)
        merits = {
            word: float(each.sum())
            + (NAME_BONUS if word in self.names else COMMON_BONUS * (written[fold(word)] < COMMON))
            for word, each in zip(shared, logs, strict=True)
        }
        return sorted(shared, key=merits.__getitem__, reverse=True)[:MOST_KEPT]


def _merged(text: str, spans: Sequence[Span]) -> list[Span]:
    """Neighbours of one kind make one, as a first and a last name do."""
    merged: list[Span] = []
    for span in spans:
        last = merged[-1] if merged else None
        gaps = ("", " ") if span.kind == "number" else ("", " ", ". ")
        if last and text[last.end : span.start] in gaps and (last.kind == "number") == (span.kind == "number"):
            merged[-1] = replace(last, end=span.end)
        else:
            merged.append(span)
    return merged
