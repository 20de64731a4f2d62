"""What an ensemble hands back."""

from dataclasses import dataclass
from statistics import fmean
from typing import Any


@dataclass(frozen=True)
class Candidate:
    text: str  # in the first round, with the seed
    member: str
    score: float
    parts: dict[str, float]


@dataclass(frozen=True)
class Round:
    candidates: list[Candidate]  # the best first
    separator: str  # what stands between the text so far and this round's winner
    voice: str | None
    random_seed: int

    @property
    def winner(self) -> Candidate:
        return self.candidates[0]


@dataclass(frozen=True)
class Standing:
    member: str
    wins: int
    mean_score: float


@dataclass(frozen=True)
class Generation:
    rounds: list[Round]

    @property
    def text(self) -> str:
        return "".join(round_.separator + round_.winner.text for round_ in self.rounds)

    @property
    def random_seed(self) -> int:
        return self.rounds[0].random_seed

    @property
    def voice(self) -> str | None:
        return self.rounds[0].voice

    def as_dict(self) -> dict[str, Any]:
        """What `generate --json` prints."""
        rounds = [{"winner": vars(each.winner), "candidates": list(map(vars, each.candidates))} for each in self.rounds]
        return {"text": self.text, "rounds": rounds, "voice": self.voice, "random_seed": self.random_seed}

    @property
    def standings(self) -> list[Standing]:
        scores: dict[str, list[float]] = {}
        for round_ in self.rounds:
            for candidate in round_.candidates:
                scores.setdefault(candidate.member, []).append(candidate.score)
        winners = [round_.winner.member for round_ in self.rounds]
        standings = [Standing(member, winners.count(member), fmean(each)) for member, each in scores.items()]
        return sorted(standings, key=lambda standing: (-standing.wins, -standing.mean_score))


@dataclass(frozen=True)
class Evaluation:
    characters: int
    bits_per_char: float  # of the members' mixture
    members: dict[str, float]
