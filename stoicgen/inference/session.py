"""Running a graph with ONNX Runtime."""

import os
from typing import Any

import numpy as np
from numpy.typing import NDArray

from stoicgen.inference.onnx_graph import Graph

os.environ.setdefault("ORT_DISABLE_TELEMETRY", "1")
import onnxruntime

Floats = NDArray[np.float32]


class Session:
    def __init__(self, graph: Graph) -> None:
        options = onnxruntime.SessionOptions()
        options.log_severity_level = 3
        options.graph_optimization_level = onnxruntime.GraphOptimizationLevel.ORT_DISABLE_ALL  # it is already lean
        options.intra_op_num_threads = 1  # a step is too small to share; callers run whole searches side by side
        self._session = onnxruntime.InferenceSession(graph.serialise(), options, ["CPUExecutionProvider"])

    def run(self, feed: dict[str, NDArray[Any]]) -> list[Floats]:
        outputs: list[Floats] = self._session.run(None, feed)
        return outputs
