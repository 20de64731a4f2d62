"""Fitting the settings that a grid leaves open to the pairs and the budget. docs/translation.md gives the reasoning."""

import math
from typing import Any

from stoicgen.store.specs import TranslatorSpec
from stoicgen.training.sizing import fast_width, filled, seconds_per_symbol, within
from stoicgen.training.translators.dataset import PairDataset

LEARNING_RATES = {"muon": 0.02, "adam": 0.004, "sgd": 0.5}  # at a width of 144
EMBEDDING_RATE = 0.045  # with Muon, at any width
EMBEDDING_SPREAD = 0.25  # at the start. Small, so that what is learned of a rare word soon outweighs it
STEPS = 1200  # that a member should have, where a smaller batch can give them
MOST_EPOCHS = 30


def fit_spec(settings: dict[str, Any], dataset: PairDataset, seconds: float | None) -> TranslatorSpec:
    spec = TranslatorSpec(**settings)
    pairs, tokens = len(dataset.training), len(dataset.training.targets.tokens)
    by_data = 300 * (tokens / 400_000) ** 0.25
    by_time = 176 * (seconds / 300) ** 0.25 if seconds else 280
    spec = filled(spec, settings, units=fast_width(within(min(by_data, by_time), 64, 1000)), most_epochs=MOST_EPOCHS)
    spec = filled(spec, settings, embedding=spec.units, heads=math.gcd(4, spec.units))
    spec = filled(
        spec,
        settings,
        source_embedding=spec.embedding,
        learning_rate=round(LEARNING_RATES[spec.optimiser] * min(1, 144 / spec.units) ** 0.5, 5),
    )
    epoch_seconds = tokens * seconds_per_symbol(spec.shapes(0, dataset.target_vocabulary))
    epochs = min(spec.most_epochs, seconds / epoch_seconds if seconds else 10)
    # Muon's own work grows with the cube of the width, so a wide member needs large batches to make up for it.
    least = max(16, spec.units / 4 * pairs / tokens * 14) if spec.optimiser == "muon" else 16
    return filled(
        spec,
        settings,
        batch=int(min(within(epochs * pairs / STEPS, least, max(least, 192)), max(8, pairs / 20))),
        dropout=round(within(0.125 * math.log2(max(1, epochs / 2.3)), 0, 0.35), 2),
        weight_decay=0.0 if spec.optimiser == "sgd" else 0.2,
        momentum=0.7 if spec.optimiser == "muon" else 0.9,
        embedding_rate=round(EMBEDDING_RATE / spec.learning_rate, 2),
    )
