"""What a translator hands back."""

from dataclasses import dataclass, field

from stoicgen.inference.session import Floats


@dataclass(frozen=True)
class Alternative:
    text: str
    score: float  # log-probability, over a power of the length; higher is better


@dataclass(frozen=True)
class Translation:
    source: str
    alternatives: list[Alternative]  # the best first
    is_cut: bool = False  # it reached the length limit before its end
    notes: tuple[str, ...] = ()  # what the reader should know of it, in words
    # The source and target tokens of each sentence, so that its attention needs no second search.
    tokens: list[tuple[list[int], list[int]]] = field(default_factory=list, repr=False, compare=False)

    @property
    def text(self) -> str:
        return self.alternatives[0].text


@dataclass(frozen=True)
class AttentionMap:
    source: list[str]
    target: list[str]
    weights: Floats  # (target tokens, source tokens); each row sums to 1


@dataclass(frozen=True)
class Marks:
    bleu: float
    bleu_lowercase: float
    chrf: float
    perplexity: float  # a token


@dataclass(frozen=True)
class TranslationEvaluation(Marks):
    signature: str
    members: dict[str, Marks]
    translations: list[str] = field(repr=False)
