"""Fitting the settings that a grid leaves open to the corpus and the budget. docs/grids.md gives the reasoning."""

import math
from typing import Any

from stoicgen.machine import has_bfloat16
from stoicgen.store.specs import CharacterSpec
from stoicgen.text.corpus_statistics import StyleStatistics
from stoicgen.training.characters.dataset import Dataset
from stoicgen.training.sizing import fast_width, filled, seconds_per_symbol, within

LEARNING_RATES = {"muon": 0.025, "adam": 0.004, "sgd": 0.5}
TUNING_RATE = 0.06  # of the above
GRU_RATE = 0.6  # likewise, with Muon, but for a short run from scratch
MOST_EPOCHS = {"scratch": 14, "items": 24, "tuning": 2.5}
WIDTHS = {"lstm": 1, "gru": 1.12, "rnn": 1.9}  # that give each cell about as many weights
LONG_RUN = 2_000_000  # characters to learn from, which give enough steps with a longer window too
BFLOAT16_SPEED = 3.3  # of a processor that has it, over the one that sizes are fitted to
START_SECONDS = 9  # that importing TensorFlow and compiling take
SHORT_LIST = 10_000  # characters
STEPS, TUNING_STEPS = 1100, 100  # that a member should have, where a smaller batch can give them


def fit_spec(
    settings: dict[str, Any], dataset: Dataset, seconds: float | None, habits: StyleStatistics, tuning: bool
) -> CharacterSpec:
    """`seconds` is what the member will have of one core; with a budget in epochs, None."""
    spec = CharacterSpec(**settings)
    characters, symbols = dataset.characters(spec.works), len(dataset.alphabet)
    is_items = dataset.kind == "items"
    is_short_list = is_items and characters < SHORT_LIST  # smaller tables do as well on it, and export at half the size
    if seconds:
        # Under a minute, a smaller network with more steps does better still.
        seconds = speed_up(spec) * within(seconds - START_SECONDS, seconds / 8, seconds**2 / 60)
    spec = filled(
        spec,
        settings,
        units=_units(spec, characters, symbols, seconds, is_items),
        embedding=24 if is_short_list else 64,
        contexts="3+word" if habits.has_words else "2",
        buckets=int(within(characters / 60, 1024 if is_short_list else 2048, 131_072)) | 1,
        most_epochs=MOST_EPOCHS["tuning" if tuning else "items" if is_items else "scratch"],
        learning_rate=LEARNING_RATES[spec.optimiser] * (TUNING_RATE if tuning else 1),
    )
    affordable = seconds / seconds_per_symbol(spec.shapes(symbols, 0)) if seconds else math.inf
    trained = min(affordable, spec.most_epochs * characters)
    window = int(within(2 * habits.long_characters, 32, 512)) if is_items else 48 if trained > LONG_RUN else 32
    is_slowed = (spec.cell, spec.optimiser) == ("gru", "muon") and (tuning or trained > LONG_RUN)
    spec = filled(spec, settings, window=window, learning_rate=spec.learning_rate * (GRU_RATE if is_slowed else 1))
    # The more often that it will read the text, the more a member must be kept from memorising it.
    repeats = math.log2(max(1, trained / characters / 1.2))
    spec = filled(
        spec,
        settings,
        batch=int(within(trained / (TUNING_STEPS if tuning else STEPS) / spec.window, 8 if tuning else 16, 128)),
        momentum=0.75 if spec.optimiser == "muon" and repeats < 1 and not tuning else 0.9,
        dropout=round(min(0.3, 0.1 * repeats), 2),
        context_dropout=round(0.2 if tuning else min(0.4, 0.05 + 0.08 * repeats), 2),
    )
    # Weights are forgotten over an epoch or two.
    decay = 0.7 * spec.batch * spec.window / characters / spec.learning_rate
    return filled(
        spec, settings, weight_decay=0.0 if tuning or spec.optimiser == "sgd" else round(within(decay, 0.05, 0.5), 3)
    )


def speed_up(spec: CharacterSpec) -> float:
    return BFLOAT16_SPEED if spec.precision != "float32" and has_bfloat16() else 1


def _units(spec: CharacterSpec, characters: int, symbols: int, seconds: float | None, is_items: bool) -> int:
    """The best number of weights grows as the square root of the time, as far as the text can feed them."""
    by_text = (260 if is_items else 380) * (characters / 1e6) ** 0.25
    by_time = 230 * (seconds / 90) ** 0.3 / math.sqrt(1 + symbols / 3000) if seconds else 400
    per_layer = min(by_text, by_time) * WIDTHS[spec.cell] / math.sqrt(1.5 * spec.layers - 0.5)
    return fast_width(within(per_layer, 48, 1000), step=32 if per_layer > 128 else 16)
