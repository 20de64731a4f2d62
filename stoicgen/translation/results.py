"""What a translator hands back."""

from dataclasses import asdict, astuple, dataclass, field
from typing import TYPE_CHECKING, Any

from stoicgen.inference.session import Floats
from stoicgen.notebook import html_table
from stoicgen.store.manifest import CONSENSUS
from stoicgen.translation.brief import Brief

if TYPE_CHECKING:
    from stoicgen.translation.copying import Searched


@dataclass(frozen=True, repr=False)
class Alternative(Brief):
    text: str
    score: float  # log-probability, over a power of the length; higher is better


@dataclass(frozen=True, repr=False)
class Translation(Brief):
    source: str
    alternatives: list[Alternative]  # the best first
    is_cut: bool = False  # it reached the length limit before its end
    copied: tuple[str, ...] = ()  # numbers, links and unknown words that were carried over inside a sentence
    notes: tuple[str, ...] = ()  # what went wrong, in words
    # Kept so that attention needs no second search.
    _sentences: "list[Searched]" = field(default_factory=list, repr=False, compare=False)

    @property
    def text(self) -> str:
        return self.alternatives[0].text

    def as_dict(self) -> dict[str, Any]:
        """What `translate run --json` prints."""
        return {
            "source": self.source,
            "text": self.text,
            "alternatives": list(map(asdict, self.alternatives)),
            "copied": list(self.copied),
            "notes": list(self.notes),
        }

    def _repr_html_(self) -> str:
        rows = [(each.text, each.score) for each in self.alternatives] + [(note, None) for note in self.notes]
        return html_table([self.source, "score"], rows)


@dataclass(frozen=True, repr=False)
class AttentionMap(Brief):
    source: list[str]
    target: list[str]
    weights: Floats  # (target tokens, source tokens); each row sums to 1

    def _repr_html_(self) -> str:
        rows = zip(self.target, self.weights.tolist(), strict=True)
        return html_table(["", *self.source], ([label, *weights] for label, weights in rows))


@dataclass(frozen=True, repr=False)
class Metrics(Brief):
    bleu: float
    bleu_lowercase: float
    chrf: float
    perplexity: float  # a token


@dataclass(frozen=True, repr=False)
class TranslationEvaluation(Metrics):
    signature: str
    members: dict[str, Metrics]
    translations: list[str] = field(repr=False)

    def _repr_html_(self) -> str:
        together = Metrics(self.bleu, self.bleu_lowercase, self.chrf, self.perplexity)
        rows = ({CONSENSUS: together} if len(self.members) > 1 else {}) | self.members
        headings = ["member", "BLEU", "lower-cased", "chrF", "perplexity"]
        return html_table(headings, ([name, *astuple(metrics)] for name, metrics in rows.items()))
