"""Successive halving: all members start, and after each rung the best and most complementary go on."""

import math
from dataclasses import dataclass
from itertools import accumulate

import numpy as np
from numpy.typing import NDArray

from stoicgen.inference.mixture import from_logs, mean_bits

LEAST_FINALISTS = 2
LEAST_TRIAL = 5  # seconds for a member in the first rung, of which compiling takes two
LAST_RUNG_SHARE = 0.5  # of all the work


@dataclass(frozen=True)
class Rung:
    members: int
    until: float  # the progress along their schedules at which it ends


def rungs(members: int, cores: int, seconds: float | None) -> list[Rung]:
    """The field halves until each member has a core, or falls faster if the time is too short for so many rungs.

    The rungs before the last share their work equally.
    """
    finalists = max(LEAST_FINALISTS, cores)
    if members <= finalists:
        return [Rung(members, 1)]
    cuts = math.ceil(math.log2(members / finalists))
    if seconds:
        cuts = max(1, min(cuts, int((1 - LAST_RUNG_SHARE) * seconds * cores / members / LEAST_TRIAL)))
    sizes = [round(members * (finalists / members) ** (cut / cuts)) for cut in range(cuts + 1)]
    work = [(1 - LAST_RUNG_SHARE) / (len(sizes) - 1) for _ in sizes[1:]] + [LAST_RUNG_SHARE]
    ends = list(accumulate(share / size for share, size in zip(work, sizes, strict=True)))
    return [Rung(size, end / ends[-1]) for size, end in zip(sizes, ends, strict=True)]


def survivors(log_probabilities: dict[str, NDArray[np.float16]], count: int) -> list[str]:
    """The best member, and then each time the one that does most for the mean of those chosen."""
    left = {name: from_logs(logs) for name, logs in log_probabilities.items()}
    chosen: list[str] = []
    total = np.zeros(1, np.float32)
    while left and len(chosen) < count:
        bits = {name: mean_bits(total + probabilities) for name, probabilities in left.items()}
        chosen.append(min(bits, key=bits.__getitem__))
        total = total + left.pop(chosen[-1])
    return chosen
