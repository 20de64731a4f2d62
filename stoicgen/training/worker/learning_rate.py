"""The learning rate along a member's budget."""

import math

from stoicgen.store.specs import NetworkSpec

WARM_UP_STEPS = 20
DECAY_SHARE = 0.7  # of the budget, at its end


def learning_rate(spec: NetworkSpec, step: int, progress: float) -> float:
    if spec.schedule == "constant":
        return spec.learning_rate
    decay = min(1, (1 - progress) / DECAY_SHARE) if spec.schedule == "linear" else math.cos(progress * math.pi / 2) ** 2
    return spec.learning_rate * min(decay, (step + 1) / WARM_UP_STEPS)
