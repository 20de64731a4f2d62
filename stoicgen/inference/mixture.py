"""Weights for the mean of the members' probabilities."""

import numpy as np
from numpy.typing import NDArray

ROUNDS = 60
LEAST_WEIGHT = 1e-4  # so that any choice of members still has a mixture


def fit_mixture(probabilities: NDArray[np.float32]) -> NDArray[np.float32]:
    """(symbols, members) -> the weights that make those symbols likeliest, by expectation-maximisation."""
    weights = np.full(probabilities.shape[1], 1 / probabilities.shape[1], np.float32)
    for _ in range(ROUNDS):
        weights *= (1 / (probabilities @ weights)) @ probabilities / len(probabilities)
    weights += LEAST_WEIGHT
    weights /= weights.sum()
    return weights


def mean_bits(probabilities: NDArray[np.floating]) -> float:
    return float(-np.log2(probabilities).mean(dtype=np.float64))


def from_logs(log_probabilities: NDArray[np.float16]) -> NDArray[np.float32]:
    probabilities: NDArray[np.float32] = np.exp(log_probabilities.astype(np.float32).clip(-60))
    return probabilities


def best_mixture(log_probabilities: list[NDArray[np.float16]]) -> tuple[NDArray[np.float32], float]:
    """From each member's of the same symbols: the weights, and the bits a symbol that such weights give.

    Each half of the symbols is measured with weights fitted on the other, so that the figure is held out too.
    """
    probabilities = from_logs(np.stack(log_probabilities, axis=1))
    halves = [probabilities[start::2] for start in range(min(2, len(probabilities)))]
    mixed = [half @ fit_mixture(other) for half, other in zip(halves, reversed(halves), strict=True)]
    return fit_mixture(probabilities), mean_bits(np.concatenate(mixed))
