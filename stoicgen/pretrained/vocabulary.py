"""The model's head, cut down to the tokens that a caller can use."""

from collections.abc import Iterable
from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike

from stoicgen.inference.onnx_graph import Graph
from stoicgen.inference.session import Floats
from stoicgen.pretrained.checkpoint import Tensor
from stoicgen.pretrained.network import threaded_session
from stoicgen.pretrained.products import product, quantised, rotate, rotated

ROWS_AT_ONCE = 1024
OUTSIDE = -1


@dataclass(frozen=True)
class Prediction:
    """Of the token after one position."""

    log_probabilities: Floats  # of the vocabulary's tokens
    normaliser: float
    hidden: Floats


class Vocabulary:
    """Probabilities are shared among these tokens alone. Any other gets what it would have, were it the one added."""

    def __init__(self, head: Tensor, size: int, tokens: Iterable[int] | None) -> None:
        self.tokens = np.arange(size) if tokens is None else np.unique(np.fromiter(tokens, np.int64))
        if not len(self.tokens) or self.tokens[0] < 0 or self.tokens[-1] >= size:
            raise ValueError(f"a vocabulary needs one token or more, each from 0 to {size - 1}")
        self._columns = np.full(size, OUTSIDE)
        self._columns[self.tokens] = range(len(self.tokens))
        self._head = head
        # What all rows share changes no probability, and would use up their 8 bits.
        self._centre = head[self.tokens[:: 1 + len(self.tokens) // ROWS_AT_ONCE]].mean(axis=0)
        self._session = threaded_session(self._graph())

    def _graph(self) -> Graph:
        parts = np.split(self.tokens, range(ROWS_AT_ONCE, len(self.tokens), ROWS_AT_ONCE))
        levels, scales = zip(*(quantised(rotated(self._head[part] - self._centre).T) for part in parts), strict=True)
        graph = Graph()
        hidden = rotate(graph, graph.input("hidden", np.float32), len(self._centre))
        logits = product(graph, hidden, (np.concatenate(levels, axis=1), np.concatenate(scales)))
        graph.output(graph.op("LogSoftmax", logits))
        graph.output(graph.op("Gather", logits, np.array(0, np.int64), axis=1))
        return graph

    def __len__(self) -> int:
        return len(self.tokens)

    def predict(self, hidden: Floats) -> list[Prediction]:
        rows, first_logits = self._session.run({"hidden": hidden})
        normalisers = (first_logits - rows[:, 0]).tolist()
        # Copies, so that one node which lives on doesn't keep its whole batch in memory.
        return [
            Prediction(row.copy(), total, state) for row, total, state in zip(rows, normalisers, hidden, strict=True)
        ]

    def log_probability(self, prediction: Prediction, token: int) -> float:
        if (column := self._columns[token]) == OUTSIDE:
            return float(self.log_probabilities(prediction, [token])[0])
        return float(prediction.log_probabilities[column])

    def log_probabilities(self, prediction: Prediction, tokens: ArrayLike) -> Floats:
        ids = np.asarray(tokens, np.intp)
        columns = self._columns[ids]
        found: Floats = prediction.log_probabilities[columns]
        if (outside := columns == OUTSIDE).any():
            logits = np.einsum("tw,w->t", self._head[ids[outside]] - self._centre, prediction.hidden)
            found[outside] = logits - np.logaddexp(logits, prediction.normaliser)
        return found
