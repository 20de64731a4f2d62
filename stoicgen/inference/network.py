"""One step of one member, as ONNX operators. These are the project's only copies of the cells' equations."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from stoicgen.inference.onnx_graph import ELEMENT_TYPES, Graph
from stoicgen.store.folder import Arrays
from stoicgen.store.specs import MemberSpec
from stoicgen.text.features import SYMBOL, VOICE, context_columns

QUANTISE_FROM = 50_000  # elements; a smaller matrix is as fast in float32
WEIGHT_LEVELS = 63  # seven bits, since AVX2's byte products overflow with eight


def state_count(spec: MemberSpec) -> int:
    return spec.layers * (2 if spec.cell == "lstm" else 1)


def add_step(graph: Graph, spec: MemberSpec, weights: Arrays, features: str, state: list[str]) -> tuple[str, list[str]]:
    """features (rows, COLUMNS) and state [(rows, units)] -> probabilities (rows, symbols) and the next state."""
    op = graph.op
    value = _embed(graph, spec, weights, features)
    next_state = []
    for layer in range(spec.layers):
        kernel, recurrent, bias = (weights[f"layer{layer}.{name}"] for name in ("kernel", "recurrent_kernel", "bias"))
        bound = layer or None  # each layer adds at most 1 to what the next one reads
        if spec.cell == "lstm":
            hidden, memory = state[2 * layer : 2 * layer + 2]
            gates = op("Add", _dense(graph, value, kernel, bias, bound), _dense(graph, hidden, recurrent, None, 1))
            admit, keep, candidate, show = graph.split(gates, 4)
            admitted = op("Mul", op("Sigmoid", admit), op("Tanh", candidate))
            memory = op("Add", op("Mul", op("Sigmoid", keep), memory), admitted)
            hidden = op("Mul", op("Sigmoid", show), op("Tanh", memory))
            next_state += [hidden, memory]
        else:
            hidden = state[layer]
            keep_new, reset_new, candidate_new = graph.split(_dense(graph, value, kernel, bias[0], bound), 3)
            keep_old, reset_old, candidate_old = graph.split(_dense(graph, hidden, recurrent, bias[1], 1), 3)
            keep = op("Sigmoid", op("Add", keep_new, keep_old))
            reset = op("Sigmoid", op("Add", reset_new, reset_old))
            candidate = op("Tanh", op("Add", candidate_new, op("Mul", reset, candidate_old)))
            hidden = op("Add", candidate, op("Mul", keep, op("Sub", hidden, candidate)))
            next_state += [hidden]
        value = op("Add", value, hidden) if layer else hidden
    logits = _dense(graph, value, weights["head.kernel"], weights["head.bias"], spec.layers)
    return op("Softmax", logits, axis=1), next_state


def _embed(graph: Graph, spec: MemberSpec, weights: Arrays, features: str) -> str:
    def column(index: int | list[int]) -> str:
        return graph.op("Gather", features, np.array(index, np.int64), axis=1)

    def look_up(table: str, rows: str) -> str:
        return graph.op("Cast", graph.op("Gather", weights[table], rows), to=ELEMENT_TYPES["float32"])

    value = graph.op("Add", look_up("symbols", column(SYMBOL)), look_up("voices", column(VOICE)))
    if columns := context_columns(spec.contexts):
        contexts = look_up("contexts", graph.op("Mod", column(columns), np.array(spec.buckets, np.int32)))
        value = graph.op("Add", value, graph.op("ReduceSum", contexts, np.array([1], np.int64), keepdims=0))
    return value


def _dense(graph: Graph, value: str, kernel: NDArray[Any], bias: NDArray[Any] | None, bound: int | None) -> str:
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
