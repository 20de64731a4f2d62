"""Layers as ONNX operators. These are the project's only copies of the cells' equations."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from stoicgen.inference.onnx_graph import ELEMENT_TYPES, Graph
from stoicgen.store.folder import Arrays

QUANTISE_FROM = 50_000  # elements; a smaller matrix is as fast in float32
WEIGHT_LEVELS = 63  # seven bits, since AVX2's byte products overflow with eight
RNN_GATES, GRU_GATES = 1, 3


def layer_weights(weights: Arrays, layer: str) -> list[NDArray[Any]]:
    return [weights[f"{layer}.{name}"] for name in ("kernel", "recurrent_kernel", "bias")]


def cell_step(
    graph: Graph, weights: Arrays, layer: str, value: str, bound: float | None, state: list[str]
) -> list[str]:
    """The next state, hidden state first. All are (rows, units). The number of gates tells the cells apart."""
    op = graph.op
    kernel, recurrent, bias = layer_weights(weights, layer)
    hidden, gates = state[0], recurrent.shape[1] // recurrent.shape[0]
    if gates == GRU_GATES:
        update_new, reset_new, candidate_new = graph.split(dense(graph, value, kernel, bias[0], bound), gates)
        update_old, reset_old, candidate_old = graph.split(dense(graph, hidden, recurrent, bias[1], 1), gates)
        update_gate = op("Sigmoid", op("Add", update_new, update_old))
        reset_gate = op("Sigmoid", op("Add", reset_new, reset_old))
        candidate = op("Tanh", op("Add", candidate_new, op("Mul", reset_gate, candidate_old)))
        return [op("Add", candidate, op("Mul", update_gate, op("Sub", hidden, candidate)))]
    summed = op("Add", dense(graph, value, kernel, bias, bound), dense(graph, hidden, recurrent, None, 1))
    if gates == RNN_GATES:
        return [op("Tanh", summed)]
    input_gate, forget_gate, candidate, output_gate = graph.split(summed, gates)
    added = op("Mul", op("Sigmoid", input_gate), op("Tanh", candidate))
    cell = op("Add", op("Mul", op("Sigmoid", forget_gate), state[1]), added)
    return [op("Mul", op("Sigmoid", output_gate), op("Tanh", cell)), cell]


def look_up(graph: Graph, table: NDArray[Any], rows: str) -> str:
    if graph.portable:
        # Most of a short text's context table is never trained, and those rows of zeros can all be one row.
        used = table.any(axis=1)
        places = (used.cumsum() * used).astype(np.min_scalar_type(used.sum()))
        if places.nbytes < table[0].nbytes * (len(table) - used.sum() - 1):
            rows = graph.op("Cast", graph.op("Gather", places, rows), to=ELEMENT_TYPES["int32"])
            table = np.insert(table[used], 0, 0, axis=0)
    return _float32(graph, graph.op("Gather", graph.table(table), rows))


def dense(graph: Graph, value: str, kernel: NDArray[Any], bias: NDArray[Any] | None, bound: float | None) -> str:
    """value @ kernel + bias; in 8 bits where the value is known to lie within ±bound.

    The value's scale is fixed rather than taken from the batch, so a row's result never depends on its neighbours.
    """
    biases = [] if bias is None else [bias.astype(np.float32)]
    if bound is None or kernel.size < QUANTISE_FROM:
        # A file is half the size with the kernel as it was stored, and a runtime widens it once, on loading.
        return graph.op(
            "Gemm", value, _float32(graph, kernel) if graph.portable else kernel.astype(np.float32), *biases
        )
    levels, kernel_scale = _quantise(kernel)
    scale, zero = np.array(bound / 127, np.float32), np.array(128, np.uint8)
    bytes_ = graph.op("QuantizeLinear", value, scale, zero)
    if not graph.portable:
        return graph.op("com.microsoft.MatMulIntegerToFloat", bytes_, levels, scale, kernel_scale, zero, "", *biases)
    product = graph.op("Mul", _float32(graph, graph.op("MatMulInteger", bytes_, levels, zero)), scale * kernel_scale)
    return graph.op("Add", product, *biases) if biases else product


def _quantise(kernel: NDArray[Any]) -> tuple[NDArray[np.int8], NDArray[np.float32]]:
    """Whole numbers, and each column's scale."""
    values = kernel.astype(np.float32)
    scale = np.maximum(values.max(axis=0), -values.min(axis=0)) / WEIGHT_LEVELS + np.float32(1e-12)
    values /= scale
    return np.rint(values, out=values).astype(np.int8), scale


def _float32(graph: Graph, value: str | NDArray[Any]) -> str:
    return graph.op("Cast", value, to=ELEMENT_TYPES["float32"])
