"""What both tasks use to fit the settings that a grid leaves open."""

import math
from typing import Any

from stoicgen.store.manifest import Spec
from stoicgen.store.specs import Shapes

OPERATIONS_PER_SECOND = 55e9  # of one core, in training in float32. A constant, so that sizes are repeatable


def seconds_per_symbol(shapes: Shapes) -> float:
    """Each weight of a product costs six operations. A translator's target embedding is also its head's kernel."""
    products = sum(math.prod(shape) for name, shape in shapes.items() if name.endswith(("kernel", "target")))
    return 6 * products / OPERATIONS_PER_SECOND


def filled(spec: Spec, given: dict[str, Any], **fitted: object) -> Spec:
    """The spec with fitted settings, but for those that the grid gives."""
    return spec.model_copy(update={key: value for key, value in fitted.items() if key not in given})


def fast_width(units: float, step: int = 16) -> int:
    """A multiple of the step but not of 128: those thrash the cache, and train a third slower."""
    width = step * round(units / step)
    return width + step if width % 128 == 0 else width


def within(value: float, least: float, most: float) -> float:
    return max(least, min(most, value))
