"""The members' probabilities of a long text, or of many short ones, read in parallel lanes."""

from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor

import numpy as np

from stoicgen.inference.ensemble_network import EnsembleNetwork
from stoicgen.inference.session import Floats
from stoicgen.machine import usable_cores
from stoicgen.text.alphabet import Symbols
from stoicgen.text.features import ANY_VOICE
from stoicgen.text.lanes import Lanes, Positions

LANES = 64
LANE_LENGTH = (1_000, 4_000)
WARM_UP = 200


def read_running_text(network: EnsembleNetwork, symbols: Symbols) -> Iterator[Floats]:
    """In order, in pieces of (characters, members). Each lane first reads the text before it."""
    length = int(np.clip(len(symbols) // (2 * LANES) + 1, *LANE_LENGTH))
    starts = np.arange(0, len(symbols), length)
    return _measure(network, symbols, starts, np.minimum(starts + length, len(symbols)), WARM_UP)


def read_apart(
    network: EnsembleNetwork, symbols: Symbols, starts: Positions, ends: Positions, warm_up: int
) -> list[Floats]:
    """Each stretch from a blank state: (characters, members) for each."""
    order = np.argsort(starts - ends, kind="stable")  # lanes of like length waste least
    found = np.concatenate(list(_measure(network, symbols, starts[order], ends[order], warm_up)))
    pieces = np.split(found, np.cumsum((ends - starts)[order])[:-1])
    return [pieces[place] for place in np.argsort(order)]


def _measure(
    network: EnsembleNetwork, symbols: Symbols, starts: Positions, ends: Positions, warm_up: int
) -> Iterator[Floats]:
    cores = usable_cores()
    lanes = min(LANES, -(-len(starts) // cores))

    def batch(first: int) -> Floats:
        cut = Lanes.cut(symbols, starts[first : first + lanes], ends[first : first + lanes], warm_up)
        return network.measure(cut, ANY_VOICE)

    with ThreadPoolExecutor(cores) as pool:
        yield from pool.map(batch, range(0, len(starts), lanes))
