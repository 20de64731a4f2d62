"""Fitting the settings that a grid leaves open to the corpus and the budget."""

import math
from typing import Any

from stoicgen.store.specs import MemberSpec
from stoicgen.text.survey import Habits
from stoicgen.training.dataset import Dataset

OPERATIONS_PER_SECOND = 45e9  # of one core, in training. A constant, so that a grid gives the same sizes anywhere
LEARNING_RATES = {"muon": 0.02, "adam": 0.004, "sgd": 0.5}
WEIGHT_DECAYS = {"muon": 0.2, "adam": 0.05, "sgd": 0}


def fit_spec(
    settings: dict[str, Any], dataset: Dataset, seconds: float | None, habits: Habits, tuning: bool
) -> MemberSpec:
    """`seconds` is what the member will have of one core; with a budget in epochs, None."""
    given = MemberSpec(**settings)
    fitted: dict[str, Any] = {
        "learning_rate": LEARNING_RATES[given.optimiser],
        "weight_decay": WEIGHT_DECAYS[given.optimiser],
    }
    return MemberSpec(**fitted | settings)


def parameters(spec: MemberSpec, symbols: int) -> int:
    return sum(map(math.prod, spec.shapes(symbols, 0).values()))


def seconds_per_character(spec: MemberSpec, symbols: int) -> float:
    products = sum(math.prod(shape) for name, shape in spec.shapes(symbols, 0).items() if name.endswith("kernel"))
    return 6 * products / OPERATIONS_PER_SECOND


def step_bytes(spec: MemberSpec, symbols: int) -> int:
    """Roughly the memory of training: weights with their optimiser and checkpoint, and one batch's activations."""
    activations = spec.batch * spec.window * (30 * spec.units * spec.layers + 4 * symbols + 8 * spec.embedding)
    return 4 * (10 * parameters(spec, symbols) + activations)
