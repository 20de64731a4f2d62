"""Matrix products in 8 bits, and the rotations that keep them accurate.

A transformer has a few channels that are hundreds of times larger than the rest, which would round to nothing beside
them. Rotating a product's input and its kernel alike leaves the result as it was, and spreads those channels over all.
"""

from functools import cache
from math import gcd
from typing import Any

import numpy as np
from numpy.typing import NDArray

from stoicgen.inference.layers import WEIGHT_LEVELS
from stoicgen.inference.onnx_graph import Graph
from stoicgen.inference.session import Floats, Session

BYTE_LEVELS = 127
ZERO = np.array(128, np.uint8)
Kernel = tuple[NDArray[np.int8], Floats]  # whole numbers (inputs, outputs), and each output's scale


def rotated(values: Floats, span: int | None = None) -> Floats:
    """With every `span` channels of the last axis (by default, all) mixed. Doing it twice undoes it."""
    across, within = _rotation(span or values.shape[-1])
    mixed = values.reshape(-1, len(within)) @ within
    if len(across) > 1:
        mixed = across @ mixed.reshape(-1, len(across), len(within))
    return mixed.reshape(values.shape)


def rotate(graph: Graph, value: str, width: int, span: int | None = None) -> str:
    """`rotated`, of (rows, width) in a graph."""
    across, within = _rotation(span or width)
    mixed = graph.op("MatMul", reshape(graph, value, -1, len(across), len(within)), within)
    return reshape(graph, graph.op("MatMul", across, mixed) if len(across) > 1 else mixed, -1, width)


def reshape(graph: Graph, value: str, *shape: int) -> str:
    return graph.op("Reshape", value, np.array(shape, np.int64))


@cache
def weight_levels() -> int:
    """All eight bits, unless this processor's byte products overflow with them, as they do without VNNI."""
    size, graph = 64, Graph()
    largest = np.full((size, size), BYTE_LEVELS, np.int8), np.full(size, 1 / BYTE_LEVELS, np.float32)
    graph.output(product(graph, graph.input("ones", np.float32), largest))
    [sums] = Session(graph).run({"ones": np.ones((size, size), np.float32)})
    return BYTE_LEVELS if np.allclose(sums, size) else WEIGHT_LEVELS


def quantised(kernel: Floats) -> Kernel:
    scale = np.maximum(kernel.max(axis=0), -kernel.min(axis=0)) / weight_levels() + np.float32(1e-20)
    if not np.isfinite(scale).all():
        raise FloatingPointError
    levels = kernel / scale
    return np.rint(levels, out=levels).astype(np.int8), scale


def bounded_products(graph: Graph, value: str, bound: float, *layers: tuple[Kernel, Floats | None]) -> list[str]:
    """value @ kernel + bias for each of the layers, where the value lies within ±bound."""
    scale = np.array(bound / BYTE_LEVELS, np.float32)
    bytes_ = graph.op("QuantizeLinear", value, scale, ZERO)
    products = []
    for (levels, kernel_scale), bias in layers:
        inputs: tuple[Any, ...] = (bytes_, levels, scale, kernel_scale, ZERO, "", "" if bias is None else bias)
        products.append(graph.op("com.microsoft.MatMulIntegerToFloat", *inputs))
    return products


def product(graph: Graph, value: str, kernel: Kernel) -> str:
    """value @ kernel. Each row has its own scale, so its result never depends on its neighbours."""
    largest = graph.op("ReduceMax", graph.op("Abs", value), np.array([1], np.int64))
    largest = graph.op("Add", largest, np.array(1e-20, np.float32))
    return graph.op("Mul", bounded_products(graph, graph.op("Div", value, largest), 1, (kernel, None))[0], largest)


@cache
def _rotation(span: int) -> tuple[Floats, Floats]:
    """The two factors of a Kronecker product: Hadamard's matrix is the flattest, and Hartley's exists in any size."""
    within = np.arange(gcd(span, 64))
    across = np.arange(span // len(within))
    angles = 2 * np.pi * np.outer(across, across) / len(across)
    hartley = (np.cos(angles) + np.sin(angles)) / np.sqrt(len(across))
    hadamard = (-1.0) ** np.bitwise_count(within[:, None] & within) / np.sqrt(len(within))
    return hartley.astype(np.float32), hadamard.astype(np.float32)
