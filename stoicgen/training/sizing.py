"""Fitting the settings that a grid leaves open to the corpus and the budget. docs/grids.md gives the reasoning."""

import math
from typing import Any

from stoicgen.store.specs import MemberSpec
from stoicgen.text.survey import Habits
from stoicgen.training.dataset import Dataset

OPERATIONS_PER_SECOND = 55e9  # of one core, in training. A constant, so that a grid gives the same sizes anywhere
LEARNING_RATES = {"muon": 0.025, "adam": 0.004, "sgd": 0.5}
TUNING_RATE = 0.12  # of the above
MOST_EPOCHS = {"scratch": 14, "items": 24, "tuning": 3.5}
STEPS, TUNING_STEPS = 1400, 100  # that a member should have, where a smaller batch can give them


def fit_spec(
    settings: dict[str, Any], dataset: Dataset, seconds: float | None, habits: Habits, tuning: bool
) -> MemberSpec:
    """`seconds` is what the member will have of one core; with a budget in epochs, None."""
    spec = MemberSpec(**settings)

    def fill(**fitted: object) -> MemberSpec:
        return spec.model_copy(update={key: value for key, value in fitted.items() if key not in settings})

    characters, symbols = dataset.characters(spec.works), len(dataset.alphabet)
    is_items = dataset.kind == "items"
    spec = fill(
        units=_units(spec, characters, symbols, seconds),
        contexts="3+word" if habits.has_words else "2",
        buckets=int(_within(characters / 60, 2048, 131_072)) | 1,
        window=int(_within(2 * habits.long_characters, 32, 512)) if is_items else 32,
        most_epochs=MOST_EPOCHS["tuning" if tuning else "items" if is_items else "scratch"],
        learning_rate=LEARNING_RATES[spec.optimiser] * (TUNING_RATE if tuning else 1),
    )
    affordable = seconds / seconds_per_character(spec, symbols) if seconds else math.inf
    trained = min(affordable, spec.most_epochs * characters)
    # The more often that it will read the text, the more a member must be kept from memorising it.
    repeats = math.log2(max(1, trained / characters / 2.5))
    spec = fill(
        batch=int(_within(trained / (TUNING_STEPS if tuning else STEPS) / spec.window, 8 if tuning else 16, 128)),
        dropout=round(0.25 if tuning else min(0.3, 0.05 * repeats**1.5), 2),
        context_dropout=round(0.3 if tuning else min(0.4, 0.05 + 0.1 * repeats), 2),
    )
    # Weights are forgotten over about an epoch.
    decay = spec.batch * spec.window / characters / spec.learning_rate
    return fill(weight_decay=0.0 if tuning or spec.optimiser == "sgd" else round(_within(decay, 0.05, 0.5), 3))


def parameters(spec: MemberSpec, symbols: int) -> int:
    return sum(map(math.prod, spec.shapes(symbols, 0).values()))


def seconds_per_character(spec: MemberSpec, symbols: int) -> float:
    products = sum(math.prod(shape) for name, shape in spec.shapes(symbols, 0).items() if name.endswith("kernel"))
    return 6 * products / OPERATIONS_PER_SECOND


def step_bytes(spec: MemberSpec, symbols: int) -> int:
    """Roughly the memory of training: weights with their optimiser and checkpoint, and one batch's activations."""
    activations = spec.batch * spec.window * (30 * spec.units * spec.layers + 4 * symbols + 8 * spec.embedding)
    return 4 * (10 * parameters(spec, symbols) + activations)


def _units(spec: MemberSpec, characters: int, symbols: int, seconds: float | None) -> int:
    """The best number of weights grows as the square root of the time, as far as the text can feed them."""
    by_text = 260 * (characters / 1e6) ** 0.25
    by_time = 200 * (seconds / 90) ** 0.25 / math.sqrt(1 + symbols / 3000) if seconds else 400
    per_layer = min(by_text, by_time) * (1.12 if spec.cell == "gru" else 1) / math.sqrt(1.5 * spec.layers - 0.5)
    units = 16 * round(_within(per_layer, 48, 1000) / 16)
    return units + 16 if units % 128 == 0 else units  # such widths thrash the cache, and train a third slower


def _within(value: float, least: float, most: float) -> float:
    return max(least, min(most, value))
