"""Running the transformer's graph on every core."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from stoicgen.errors import GuideError
from stoicgen.inference.onnx_graph import Graph
from stoicgen.inference.session import Floats, Session
from stoicgen.machine import usable_cores
from stoicgen.pretrained.checkpoint import Checkpoint
from stoicgen.pretrained.conversion import FIRST_TOKEN, GRAPH

MOST_THREADS = 8  # a batch is some fifty rows


@contextmanager
def enough_memory() -> Iterator[None]:
    try:
        yield
    except Exception as error:  # the runtime's errors have no other base
        signs = ("bad_alloc", "bad allocation", "Failed to allocate", "Cannot allocate memory")
        if isinstance(error, MemoryError) or any(sign in str(error) for sign in signs):
            raise GuideError("the guide ran out of memory: close other programs, or choose a smaller guide") from error
        raise


def threaded_session(graph: Graph | Path) -> Session:
    return Session(graph, min(usable_cores(), MOST_THREADS))


class Network:
    """A cache is (2 × layers, key heads, tokens, head width): each layer's keys, and then its values."""

    def __init__(self, checkpoint: Checkpoint, converted: Path) -> None:
        self.config, self.embedding = checkpoint.config, checkpoint.embedding()
        with (converted / FIRST_TOKEN).open("rb") as file, np.load(file) as first:
            self.first_cache: Floats = first["cache"]
            self.first_hidden: Floats = first["hidden"]
        self._session = threaded_session(converted / GRAPH)

    def run(
        self, tokens: Sequence[int], positions: Sequence[int], past: Floats, visible: NDArray[np.bool_]
    ) -> list[Floats]:
        """The tokens' cache and final hidden states. `visible` is (tokens, past tokens + tokens)."""
        angles = np.outer(positions, self.config.frequencies)
        mask = np.where(visible, np.float32(0), np.float32(-1e30))
        feed: dict[str, NDArray[Any]] = {
            "embeddings": self.embedding[tokens],
            "mask": np.tile(mask, (self.config.heads // self.config.key_heads, 1)),
            "rows": np.arange(len(tokens), dtype=np.int64)[None],
            "cosines": np.cos(angles).astype(np.float32),
            "sines": np.sin(angles).astype(np.float32),
        }
        return self._session.run(feed | {f"past{number}": part for number, part in enumerate(past[:, None])})
