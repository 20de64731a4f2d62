"""What an ensemble hands back. In a notebook, each displays as a table."""

from dataclasses import asdict, dataclass, field
from html import escape
from typing import Any

from stoicgen.notebook import html_table

SHOWN = 200  # characters of a text in a repr


@dataclass(frozen=True)
class Candidate:
    text: str  # in the first round, with the seed
    member: str  # the contestant whose probabilities wrote it
    score: float
    parts: dict[str, float]


@dataclass(frozen=True)
class Round:
    candidates: list[Candidate]  # the best first; a contestant that finished nothing has none
    separator: str  # what stands between the text so far and this round's winner
    voice: str | None
    random_seed: int
    guide: str | None = None  # the name of the pretrained model that had a part in it
    contestants: list[str] = field(default_factory=list)

    @property
    def winner(self) -> Candidate:
        return self.candidates[0]

    def __repr__(self) -> str:
        return f"<Round won by {self.winner.member}, of {len(self.candidates)}: {_brief(self.winner.text)}>"

    def _repr_html_(self) -> str:
        parts = list(self.winner.parts)
        rows = ([each.member, each.text, each.score, *map(each.parts.get, parts)] for each in self.candidates)
        return html_table(["contestant", "text", "score", *parts], rows)


@dataclass(frozen=True)
class Standing:
    member: str
    wins: int
    mean_score: float  # a round in which it finished nothing counts as 0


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
        """None also where separate sentences are in several."""
        voices = {round_.voice for round_ in self.rounds}
        return voices.pop() if len(voices) == 1 else None

    @property
    def guide(self) -> str | None:
        return self.rounds[0].guide

    @property
    def standings(self) -> list[Standing]:
        totals = dict.fromkeys(self.rounds[0].contestants, 0.0)
        for round_ in self.rounds:
            for candidate in round_.candidates:
                totals[candidate.member] = totals.get(candidate.member, 0) + candidate.score
        winners = [round_.winner.member for round_ in self.rounds]
        standings = [Standing(name, winners.count(name), total / len(winners)) for name, total in totals.items()]
        return sorted(standings, key=lambda standing: (-standing.wins, -standing.mean_score))

    def as_dict(self) -> dict[str, Any]:
        """What `generate --json` prints."""
        rounds = [{"winner": vars(each.winner), "candidates": list(map(vars, each.candidates))} for each in self.rounds]
        return {
            "text": self.text,
            "rounds": rounds,
            "standings": list(map(vars, self.standings)),
            "voice": self.voice,
            "guide": self.guide,
            "random_seed": self.random_seed,
        }

    def __repr__(self) -> str:
        return f"<Generation of {len(self.rounds)} rounds: {_brief(self.text)}>"

    def _repr_html_(self) -> str:
        winners = ([each.winner.text, each.winner.member, each.winner.score] for each in self.rounds)
        standings = ([each.member, each.wins, each.mean_score] for each in self.standings)
        credit = f"<p>Guided by {escape(self.guide)}.</p>" if self.guide else ""
        tables = (
            html_table(["text", "winner", "score"], winners),
            html_table(["contestant", "wins", "mean score"], standings),
        )
        return "".join(tables) + credit


@dataclass(frozen=True)
class Evaluation:
    characters: int
    bits_per_char: float  # of the members' mixture
    members: dict[str, float]

    def _repr_html_(self) -> str:
        return html_table(["member", "bits a character"], [("all, mixed", self.bits_per_char), *self.members.items()])


@dataclass(frozen=True)
class Surprisal:
    character: str
    bits: float


@dataclass(frozen=True)
class Inspection:
    characters: list[Surprisal]  # to the members' mixture
    next: dict[str, dict[str, float]]  # by contestant: the probability of each next character, the likeliest first

    def as_dict(self) -> dict[str, Any]:
        """What `inspect --json` prints."""
        return asdict(self)

    def __repr__(self) -> str:
        text, bits = "".join(each.character for each in self.characters), sum(each.bits for each in self.characters)
        return f"<Inspection of {_brief(text)}: {bits / max(1, len(text)):.2f} bits a character>"

    def _repr_html_(self) -> str:
        shaded = "".join(
            f'<span title="{each.bits:.1f} bits" style="background:rgba(255,110,0,{min(1, each.bits / 10):.2f})">'
            f"{escape(each.character)}</span>"
            for each in self.characters
        )
        expected = ([name, *(f"{c!r} {p:.0%}" for c, p in [*own.items()][:5])] for name, own in self.next.items())
        table = html_table(["contestant", "expects next", *[""] * 4], expected)
        return f'<p style="white-space:pre-wrap;font-family:monospace">{shaded}</p>{table}'


def _brief(text: str) -> str:
    return repr(text if len(text) <= SHOWN else text[:SHOWN] + "…")
