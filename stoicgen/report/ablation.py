"""What each idea adds: the same models write with one more of them turned on at each step."""

import random
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import asdict, dataclass, field
from itertools import pairwise
from statistics import fmean, stdev
from typing import Any

from stoicgen.errors import WishError
from stoicgen.generation.ensemble import Ensemble
from stoicgen.generation.results import Candidate, Round
from stoicgen.generation.settings import Settings
from stoicgen.text.words import words_of

RANDOM_SEED = 1


@dataclass(frozen=True)
class Step:
    name: str
    method: str
    rounds: int  # fewer than were asked for, if the models ran out of things to write
    score: float  # the jury's mean, of each text on its own
    margin: float  # two standard errors of that mean
    bits_per_char: float  # of the texts read in order, to the mixture of all members
    real_words: float | None  # the share that the corpus has; None where it has no lexicon to speak of
    new_pairs: float | None  # the share of word pairs that this step had not written before
    words: float  # in a text
    sample: str  # the last round's


@dataclass(frozen=True)
class Ablation:
    rounds: int
    steps: list[Step] = field(repr=False)
    notes: list[str]  # on what the steps leave out
    default_rounds: list[Round] = field(repr=False)  # the last step's, which a page shows too

    def as_dict(self) -> dict[str, Any]:
        return {"rounds": self.rounds, "steps": [*map(asdict, self.steps)], "notes": self.notes}


def ablate(ensemble: Ensemble, rounds: int) -> Ablation:
    steps, notes, default_rounds = [], [], play(ensemble, rounds)
    if len(ensemble.members) == 1:
        notes.append("With one member, there is no ensemble, and no choice for scoring to make.")
    else:
        notes.append("Samples come from single members. Mixing their probabilities adds what the ranking shows.")
    if ensemble.manifest.kind == "items":
        notes.append("Items don't follow on from each other, so nothing is fed back.")
    for name, method, written in _steps(ensemble, rounds, default_rounds):
        if len(written) > 1:
            steps.append(_measure(ensemble, name, method, written))
        if len(written) < rounds:
            notes.append(f'"{name}" ran out of things to write after {len(written)} rounds.')
    return Ablation(rounds, steps, notes, default_rounds)


def play(ensemble: Ensemble, rounds: int, settings: Settings = Settings()) -> list[Round]:
    """So many rounds, or as many as the models can fill."""
    played: list[Round] = []
    with suppress(WishError):
        played.extend(ensemble.rounds("", rounds, random_seed=RANDOM_SEED, settings=settings))
    return played


def _steps(ensemble: Ensemble, rounds: int, default_rounds: list[Round]) -> Iterator[tuple[str, str, list[Candidate]]]:
    manifest, apart = ensemble.manifest, Settings(effort="sample", separate=True)
    best = next(member.name for member in manifest.best_first if member.name in ensemble.members)
    alone = play(Ensemble.load(ensemble.path, members=[best]), rounds, apart)
    yield "one member", f"{best}, the best, samples each text afresh", _winners(alone)
    if len(ensemble.members) > 1:
        together = play(ensemble, rounds, apart)
        weights = {member.name: member.mixture_weight + 1e-9 for member in manifest.members}
        draw = random.Random(RANDOM_SEED).choices
        drawn = [draw(each.candidates, [weights[one.member] for one in each.candidates])[0] for each in together]
        yield "+ the ensemble", "all members sample, and one is drawn by its weight in the mixture", drawn
        yield "+ scoring", "of those same samples, the jury takes the best", _winners(together)
    if manifest.kind != "items":
        fed_back = play(ensemble, rounds, Settings(effort="sample"))
        yield "+ feeding back", "each round goes on from the last one's winner", _winners(fed_back)
    if manifest.kind == "items" and not manifest.habits.has_words:
        yield "+ the consensus", "names need no search, but the mixture samples too", _winners(default_rounds)
    else:
        yield "+ the search", "beam search replaces sampling, as by default", _winners(default_rounds)


def _winners(rounds: list[Round]) -> list[Candidate]:
    return [each.winner for each in rounds]


def _measure(ensemble: Ensemble, name: str, method: str, written: list[Candidate]) -> Step:
    """Every step is measured afresh, in one way and by all the members, whoever wrote it."""
    texts, has_words = [each.text for each in written], ensemble.manifest.habits.has_words
    scored = ensemble.score(texts)
    scores, words = [each.score for each in scored], [words_of(text) for text in texts]
    count, strangers = sum(map(len, words)), sum(len(each.faults.get("vocabulary", ())) for each in scored)
    pairs = [pair for each in words for pair in pairwise(each)]
    gap = " " * has_words if ensemble.manifest.kind == "prose" else "\n"
    return Step(
        name,
        method,
        len(texts),
        fmean(scores),
        2 * stdev(scores) / len(scores) ** 0.5,
        ensemble.evaluate(gap.join(texts)).bits_per_char,
        1 - strangers / count if has_words and count else None,
        len(set(pairs)) / len(pairs) if len(pairs) >= len(texts) else None,
        count / len(texts),
        texts[-1],
    )
