"""The scorers together: one score, with its parts and its reasons.

The mean is geometric, so that good punctuation can't make up for nonsense.
"""

import math
from collections.abc import Mapping
from dataclasses import dataclass

from stoicgen.errors import UsageError
from stoicgen.notebook import html_table
from stoicgen.scoring.coherence import coherence
from stoicgen.scoring.fluency import fluency
from stoicgen.scoring.inputs import Context, Fault, Scorer, Sentence, Verdict
from stoicgen.scoring.novelty import novelty
from stoicgen.scoring.punctuation import punctuation
from stoicgen.scoring.repetition import repetition
from stoicgen.scoring.substance import substance
from stoicgen.scoring.vocabulary import vocabulary

SCORERS: dict[str, Scorer] = {
    each.__name__: each for each in (punctuation, repetition, vocabulary, fluency, coherence, novelty, substance)
}
GUIDE, TOPIC = "guide", "topic"  # the scorers that join when there is one
WEIGHTS = {
    "punctuation": 0.24,
    "repetition": 0.1,
    "vocabulary": 0.05,
    "fluency": 0.19,
    "coherence": 0.19,
    "novelty": 0.09,
    "substance": 0.14,
}
DEFAULT_WEIGHTS = WEIGHTS | {GUIDE: 1.0}
ADDED_WEIGHT = 0.25
LEAST_PART = 0.01  # so that sentences which all fail one scorer are still ranked by the others


@dataclass(frozen=True)
class Score:
    text: str
    score: float
    parts: dict[str, float]
    faults: dict[str, list[Fault]]  # by scorer

    def _repr_html_(self) -> str:
        return html_table(["text", "score", *self.parts], [[self.text, self.score, *self.parts.values()]])


class Jury:
    def __init__(self, scorers: Mapping[str, Scorer], weights: Mapping[str, float]) -> None:
        """The built-in scorers and these. One with a `prepare` method is first given all of a round's sentences."""
        self._scorers = SCORERS | dict(scorers)
        self._given_weights = dict(weights)
        for name, weight in weights.items():
            if name not in self._scorers and name not in (GUIDE, TOPIC):
                raise UsageError(f'there is no scorer "{name}"; expected one of {", ".join(self._scorers)}')
            if not 0 <= weight < math.inf:
                raise UsageError(f"the weight of {name} is {weight}; expected 0 or more")
        self.weights = {name: self.weight(name) for name in self._scorers}
        if not any(self.weights.values()):
            raise UsageError("every scorer's weight is 0; give at least one some weight")

    def weight(self, name: str) -> float:
        return self._given_weights.get(name, DEFAULT_WEIGHTS.get(name, ADDED_WEIGHT))

    def with_scorer(self, name: str, scorer: Scorer) -> "Jury":
        return Jury(self._scorers | {name: scorer}, self._given_weights)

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
        weighted = sum(self.weights[name] * math.log(max(value, LEAST_PART)) for name, value in parts.items())
        return Score(
            sentence.text, math.exp(weighted / (sum(map(self.weights.__getitem__, parts)) or 1)), parts, faults
        )
