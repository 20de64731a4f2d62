"""Running a graph with ONNX Runtime."""

import os
from typing import Any

import numpy as np
from numpy.typing import NDArray

from stoicgen.inference.onnx_graph import Graph

# The runtime reads this once, as it is imported. Its call to disable telemetry comes after the first event is sent.
_NO_TELEMETRY = "ORT_DISABLE_TELEMETRY"
_was_set = _NO_TELEMETRY in os.environ
os.environ.setdefault(_NO_TELEMETRY, "1")
try:
    import onnxruntime
finally:
    if not _was_set:
        del os.environ[_NO_TELEMETRY]

Floats = NDArray[np.float32]


class Session:
    def __init__(self, graph: Graph) -> None:
        options = onnxruntime.SessionOptions()
        options.log_severity_level = 3
        options.graph_optimization_level = onnxruntime.GraphOptimizationLevel.ORT_DISABLE_ALL  # it is already lean
        options.intra_op_num_threads = 1  # a step is too small to share; callers run whole searches side by side
        self._session = onnxruntime.InferenceSession(graph.serialise(), options, ["CPUExecutionProvider"])
        self._session.disable_fallback()
        self._session._model_bytes = None  # a copy of all the weights, kept only to fall back on another provider
        self._tables = graph.tables

    def run(self, feed: dict[str, NDArray[Any]]) -> list[Floats]:
        outputs: list[Floats] = self._session.run(None, feed | self._tables)
        return outputs
