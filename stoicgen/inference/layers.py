"""Layers as ONNX operators. These are the project's only copies of the cells' equations."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from stoicgen.inference.onnx_graph import ELEMENT_TYPES, Graph
from stoicgen.store.folder import Arrays

QUANTISE_FROM = 50_000  # elements; a smaller matrix is as fast in float32
WEIGHT_LEVELS = 63  # seven bits, since AVX2's byte products overflow with eight


def layer_weights(weights: Arrays, layer: str) -> list[NDArray[Any]]:
    return [weights[f"{layer}.{name}"] for name in ("kernel", "recurrent_kernel", "bias")]


def cell_step(
    graph: Graph, weights: Arrays, layer: str, value: str, bound: float | None, state: list[str]
) -> list[str]:
    """The next state, output first: of an LSTM if the state has two parts, else of a GRU. All are (rows, units)."""
    op = graph.op
    kernel, recurrent, bias = layer_weights(weights, layer)
    if len(state) == 2:
        hidden, memory = state
        gates = op("Add", dense(graph, value, kernel, bias, bound), dense(graph, hidden, recurrent, None, 1))
        admit, keep, candidate, show = graph.split(gates, 4)
        admitted = op("Mul", op("Sigmoid", admit), op("Tanh", candidate))
        memory = op("Add", op("Mul", op("Sigmoid", keep), memory), admitted)
        return [op("Mul", op("Sigmoid", show), op("Tanh", memory)), memory]
    (hidden,) = state
    keep_new, reset_new, candidate_new = graph.split(dense(graph, value, kernel, bias[0], bound), 3)
    keep_old, reset_old, candidate_old = graph.split(dense(graph, hidden, recurrent, bias[1], 1), 3)
    keep = op("Sigmoid", op("Add", keep_new, keep_old))
    reset = op("Sigmoid", op("Add", reset_new, reset_old))
    candidate = op("Tanh", op("Add", candidate_new, op("Mul", reset, candidate_old)))
    return [op("Add", candidate, op("Mul", keep, op("Sub", hidden, candidate)))]


def look_up(graph: Graph, table: NDArray[Any], rows: str) -> str:
    return graph.op("Cast", graph.op("Gather", table, rows), to=ELEMENT_TYPES["float32"])


def dense(graph: Graph, value: str, kernel: NDArray[Any], bias: NDArray[Any] | None, bound: float | None) -> str:
    """value @ kernel + bias; in 8 bits where the value is known to lie within ±bound.

    The value's scale is fixed rather than taken from the batch, so a row's result never depends on its neighbours.
    """
    kernel = kernel.astype(np.float32)
    biases = [] if bias is None else [bias.astype(np.float32)]
    if bound is None or kernel.size < QUANTISE_FROM:
        return graph.op("Gemm", value, kernel, *biases)
    kernel_scale = np.abs(kernel).max(axis=0) / WEIGHT_LEVELS + np.float32(1e-12)
    scale, zero = np.array(bound / 127, np.float32), np.array(128, np.uint8)
    bytes_ = graph.op("QuantizeLinear", value, scale, zero)
    levels = np.rint(kernel / kernel_scale).astype(np.int8)
    return graph.op("com.microsoft.MatMulIntegerToFloat", bytes_, levels, scale, kernel_scale, zero, "", *biases)
