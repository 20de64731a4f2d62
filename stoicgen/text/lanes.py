"""Stretches of a text, laid side by side so that a network reads many at once."""

from dataclasses import dataclass
from typing import Self

import numpy as np
from numpy.typing import NDArray

from stoicgen.text.alphabet import BOUNDARY, Symbols
from stoicgen.text.features import REACH

Positions = NDArray[np.int64]


@dataclass(frozen=True)
class Lanes:
    symbols: Symbols  # (lanes, REACH + steps)
    counted: NDArray[np.bool_]  # (lanes, steps): the targets that are neither warm-up nor padding

    @classmethod
    def cut(cls, symbols: Symbols, starts: Positions, ends: Positions, warm_up: int = 0) -> Self:
        """A lane for each stretch, which first reads up to `warm_up` symbols of the text before it."""
        read_from = np.maximum(starts - warm_up, 0)
        positions = read_from[:, None] + np.arange(-REACH, (ends - read_from).max())
        inside = (positions >= 0) & (positions < ends[:, None])
        cut = np.where(inside, symbols.take(positions, mode="clip"), np.uint16(BOUNDARY))
        return cls(cut, (inside & (positions >= starts[:, None]))[:, REACH:])

    @property
    def inputs(self) -> Symbols:
        return self.symbols[:, :-1]

    @property
    def targets(self) -> Symbols:
        return self.symbols[:, REACH:]


def line_spans(symbols: Symbols) -> tuple[Positions, Positions]:
    """Where each line starts and ends. Its boundary is part of it."""
    ends = np.flatnonzero(symbols == BOUNDARY) + 1
    return np.concatenate([[0], ends[:-1]]), ends
