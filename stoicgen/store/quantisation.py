"""A context table in 8 bits, which halves a member's size. Each row has a scale of its own."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

TABLE, SCALE = "contexts", "contexts.scale"
LEVELS = 127


def quantised(arrays: dict[str, NDArray[Any]]) -> dict[str, NDArray[Any]]:
    """A member's arrays with the table as int8 (buckets, embedding), and its scales as float16 (buckets, 1)."""
    if TABLE not in arrays or SCALE in arrays:
        return arrays
    table = arrays[TABLE].astype(np.float32)
    scale = (np.abs(table).max(axis=1, keepdims=True) / LEVELS).astype(np.float16)
    levels = np.rint(table / np.where(scale > 0, scale, 1)).clip(-LEVELS, LEVELS)
    return arrays | {TABLE: levels.astype(np.int8), SCALE: scale}


def dequantised(arrays: dict[str, NDArray[Any]]) -> dict[str, NDArray[Any]]:
    """A member's arrays as training needs them, with an 8-bit table in float32."""
    if SCALE not in arrays:
        return arrays
    rest = {name: array for name, array in arrays.items() if name != SCALE}
    return rest | {TABLE: arrays[TABLE] * arrays[SCALE].astype(np.float32)}
