"""The scorers together: one weighted score, with its parts and its reasons."""

import math
from collections.abc import Mapping
from dataclasses import dataclass

from stoicgen.errors import UsageError
from stoicgen.scoring.fluency import fluency
from stoicgen.scoring.inputs import Context, Fault, Scorer, Sentence, Verdict
from stoicgen.scoring.novelty import novelty
from stoicgen.scoring.punctuation import punctuation
from stoicgen.scoring.repetition import repetition
from stoicgen.scoring.substance import substance
from stoicgen.scoring.vocabulary import vocabulary

SCORERS: dict[str, Scorer] = {
    each.__name__: each for each in (punctuation, repetition, vocabulary, fluency, novelty, substance)
}
# From scripts/fit_weights.py.
WEIGHTS = {
    "punctuation": 0.15,
    "repetition": 0.11,
    "vocabulary": 0.03,
    "fluency": 0.33,
    "novelty": 0.16,
    "substance": 0.21,
}
ADDED_WEIGHT = 0.25


@dataclass(frozen=True)
class Score:
    text: str
    score: float
    parts: dict[str, float]
    faults: dict[str, list[Fault]]  # by scorer


class Jury:
    def __init__(self, scorers: Mapping[str, Scorer], weights: Mapping[str, float]) -> None:
        """The built-in scorers and these. One with a `prepare` method is first given all of a round's sentences."""
        self._scorers = SCORERS | dict(scorers)
        for name, weight in weights.items():
            if name not in self._scorers:
                raise UsageError(f'there is no scorer "{name}"; expected one of {", ".join(self._scorers)}')
            if not 0 <= weight < math.inf:
                raise UsageError(f"the weight of {name} is {weight}; expected 0 or more")
        self.weights = {name: weights.get(name, WEIGHTS.get(name, ADDED_WEIGHT)) for name in self._scorers}
        if not any(self.weights.values()):
            raise UsageError("every scorer's weight is 0; give at least one some weight")

    def score(self, sentences: list[Sentence], context: Context) -> list[Score]:
        for scorer in self._scorers.values():
            if prepare := getattr(scorer, "prepare", None):
                prepare(sentences)
        return [self._score(sentence, context) for sentence in sentences]

    def _score(self, sentence: Sentence, context: Context) -> Score:
        if not sentence.text.strip():
            return Score(sentence.text, 0.0, dict.fromkeys(self._scorers, 0.0), {})
        parts, faults = {}, {}
        for name, scorer in self._scorers.items():
            result = scorer(sentence, context)
            if result is None:
                continue
            parts[name] = float(result.value if isinstance(result, Verdict) else result)
            if not 0 <= parts[name] <= 1:
                raise UsageError(f"the scorer {name} gave {parts[name]}; expected a number from 0 to 1")
            if isinstance(result, Verdict) and result.faults:
                faults[name] = result.faults
        weighted = sum(self.weights[name] * value for name, value in parts.items())
        return Score(sentence.text, weighted / (sum(map(self.weights.__getitem__, parts)) or 1), parts, faults)
