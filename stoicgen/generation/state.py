"""What every way of writing is given, and what it hands back."""

from dataclasses import dataclass, replace
from typing import TYPE_CHECKING, Self

import numpy as np

from stoicgen.generation.constraints import Constraints
from stoicgen.generation.lexicon_mask import LexiconMask
from stoicgen.generation.penalties import Penalties
from stoicgen.generation.settings import Settings
from stoicgen.inference.ensemble_network import EnsembleNetwork, State
from stoicgen.inference.session import Floats
from stoicgen.scoring.inputs import Context
from stoicgen.scoring.jury import Jury

if TYPE_CHECKING:
    from stoicgen.generation.guide import Guide


@dataclass(frozen=True)
class GenerationState:
    network: EnsembleNetwork
    contestants: dict[str, Floats]  # each one's weights on the members: a member's own are all on itself
    mixture: Floats  # the consensus's weights
    mask: LexiconMask
    jury: Jury
    context: Context
    settings: Settings
    constraints: Constraints
    penalties: Penalties
    guide: "Guide | None"
    random_seed: int
    random: np.random.Generator
    salt: int = 0  # of a search's noise

    def reseeded(self, *keys: int) -> Self:
        """With random numbers of its own, so that a round is the same however the text came this far."""
        return replace(self, random=np.random.default_rng([self.random_seed, len(keys), *keys]))


@dataclass(frozen=True)
class Proposal:
    contestant: str
    added: str  # to the prompt's opening
    probabilities: Floats  # (characters, members); for a line or an item, also of the newline that ends it
    # To go on from here, take this row of this state, and read what it has not yet read.
    state: State
    row: int
    unread: str
