"""How a text is to be written."""

import math
from collections.abc import Collection, Sequence
from dataclasses import dataclass, field
from typing import Literal, get_args

from stoicgen import limits
from stoicgen.errors import UsageError

Effort = Literal["sample", "quick", "normal", "best"]
LONGEST_TOPIC = 200


@dataclass(frozen=True)
class Settings:
    """The wishes, from `include` to `ends_with`, hold for each sentence, line or item."""

    effort: Effort = "normal"
    temperature: float = 1.0
    top_k: int | None = None
    top_p: float = 1.0
    voice: str | None = None  # by default, one that suits the seed
    invent: bool = False  # allow words that the corpus lacks
    include: Sequence[str] = ()
    exclude: Sequence[str] = ()
    min_words: int | None = None
    max_words: int | None = None
    max_chars: int | None = None
    avoid: Collection[str] = field(default=(), repr=False)  # texts, none of whose sentences may come again
    min_chars: int | None = None
    ends_with: str | None = None  # for items and lines
    separate: bool = False  # each sentence starts afresh from the seed, on a line of its own
    guide: bool = False  # let a pretrained language model choose among the words that the contestants propose
    topic: str | None = None  # which implies a guide
    guide_model: str | None = None  # a name on the hub, or a folder; it implies a guide too

    def __post_init__(self) -> None:
        checks = {
            "effort": (self.effort in get_args(Effort), ", ".join(get_args(Effort))),
            "temperature": (0 <= self.temperature < math.inf, "0 or more"),
            "top_k": (self.top_k is None or self.top_k >= 1, "1 or more"),
            "top_p": (0 < self.top_p <= 1, "above 0, up to 1"),
            "min_words": (self.min_words is None or 0 <= self.min_words <= 200, "0 to 200"),
            "max_words": (self.max_words is None or self.max_words >= max(1, self.min_words or 1), "min-words or more"),
            "max_chars": (self.max_chars is None or self.max_chars >= 1, "1 or more"),
            "min_chars": (self.min_chars is None or 0 <= self.min_chars <= self.longest, f"0 to {self.longest}"),
            "ends_with": ("\n" not in (self.ends_with or ""), "part of one line"),
            "topic": (len(self.topic or "") <= LONGEST_TOPIC, f"up to {LONGEST_TOPIC} characters"),
        } | {name: (not isinstance(getattr(self, name), str), "a list") for name in ("include", "exclude", "avoid")}
        for name, (holds, expected) in checks.items():
            if not holds:
                raise UsageError(f"{name.replace('_', '-')} is {getattr(self, name)!r:.80}; expected {expected}")

    @property
    def is_guided(self) -> bool:
        return bool(self.guide or self.guide_model or (self.topic or "").strip())

    @property
    def longest(self) -> int:
        return min(self.max_chars or limits.SENTENCE_CHARACTERS, limits.SENTENCE_CHARACTERS)
