"""Running a graph with ONNX Runtime."""

import os
from pathlib import Path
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
    def __init__(self, graph: Graph | Path, threads: int = 1) -> None:
        """One thread suits a member, whose step is too small to share: callers run whole searches side by side."""
        options = onnxruntime.SessionOptions()
        options.log_severity_level = 4  # errors are raised anyway
        options.graph_optimization_level = onnxruntime.GraphOptimizationLevel.ORT_DISABLE_ALL  # it is already lean
        options.enable_mem_pattern = False  # few calls have the same shapes
        options.intra_op_num_threads = threads
        options.add_session_config_entry("session.force_spinning_stop", "1")  # between calls, the cores are others'
        options.add_session_config_entry("session.intra_op.spin_duration_us", "50")  # longer slows a busy machine
        model, self._tables = (graph, {}) if isinstance(graph, Path) else (graph.serialise(), graph.tables)
        self._session = onnxruntime.InferenceSession(model, options, ["CPUExecutionProvider"], enable_fallback=False)
        self._session._model_bytes = None  # a copy of all the weights, kept only to fall back on another provider

    def run(self, feed: dict[str, NDArray[Any]]) -> list[Floats]:
        outputs: list[Floats] = self._session.run(None, feed | self._tables)
        return outputs
