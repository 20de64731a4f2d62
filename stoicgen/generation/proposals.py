"""What the ways of writing share: their task, and what they hand back."""

from dataclasses import dataclass, replace
from typing import Self

import numpy as np

from stoicgen.generation.settings import Settings
from stoicgen.generation.spelling import Speller
from stoicgen.generation.wishes import Wishes
from stoicgen.inference.panel import Panel, State
from stoicgen.inference.session import Floats
from stoicgen.scoring.inputs import Context
from stoicgen.scoring.jury import Jury

SHORTEST_LIMIT, LONGEST_LIMIT = 30, 400  # characters added to a sentence before it is cut off


@dataclass(frozen=True)
class Stage:
    """What stays the same from round to round."""

    panel: Panel
    speller: Speller
    contestants: dict[str, Floats]  # each one's weights on the members: a member's own are all on itself
    jury: Jury
    context: Context
    settings: Settings
    wishes: Wishes
    random: np.random.Generator
    random_seed: int

    def in_round(self, number: int, between: bool = False) -> Self:
        """Each round has luck of its own, so that a text goes on in the same way however it came this far."""
        return replace(self, random=np.random.default_rng([self.random_seed, number + 1, between]))

    def room(self, opening: str) -> int:
        """How many characters may be added to an opening."""
        usual = int(np.clip(1.5 * self.context.corpus.habits.long_characters, SHORTEST_LIMIT, LONGEST_LIMIT))
        return min(max(usual, 9 * (self.settings.min_words or 0)), self.settings.longest - len(opening))


@dataclass(frozen=True)
class Proposal:
    contestant: str
    added: str  # to the opening
    probabilities: Floats  # (characters, members); for a line or an item, also of the newline that ends it
    # To go on from here, take this row of this state, and read what it has not yet read.
    state: State
    row: int
    unread: str


def truncate(probabilities: Floats, settings: Settings) -> Floats:
    """(rows, symbols), with zeros outside each row's top k and top p."""
    if settings.top_k is None and settings.top_p == 1:
        return probabilities
    ranked = -np.sort(-probabilities, axis=1)
    running = ranked.cumsum(axis=1)
    kept = (running < settings.top_p * running[:, -1:]).sum(axis=1) + 1
    kept = np.minimum(kept, min(settings.top_k or ranked.shape[1], ranked.shape[1]))
    least = ranked[np.arange(len(ranked)), kept - 1]
    truncated: Floats = probabilities * (probabilities >= least[:, None])
    return truncated
