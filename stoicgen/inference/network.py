"""One step of one character model, as ONNX operators."""

import numpy as np

from stoicgen.inference.layers import cell_step, dense, look_up
from stoicgen.inference.onnx_graph import Graph
from stoicgen.store.folder import Arrays
from stoicgen.store.specs import CharacterSpec
from stoicgen.text.features import SYMBOL, VOICE, context_columns


def add_step(
    graph: Graph, spec: CharacterSpec, weights: Arrays, features: str, state: list[str]
) -> tuple[str, list[str]]:
    """features (rows, COLUMNS) and state [(rows, units)] -> probabilities (rows, symbols) and the next state."""
    value = _embed(graph, spec, weights, features)
    next_state = []
    for layer in range(spec.layers):
        bound = layer or None  # each layer adds at most 1 to what the next one reads
        after = cell_step(graph, weights, f"layer{layer}", value, bound, state[layer * spec.states :][: spec.states])
        value = graph.op("Add", value, after[0]) if layer else after[0]
        next_state += after
    logits = dense(graph, value, weights["head.kernel"], weights["head.bias"], spec.layers)
    return graph.op("Softmax", logits, axis=1), next_state


def _embed(graph: Graph, spec: CharacterSpec, weights: Arrays, features: str) -> str:
    def column(index: int | list[int]) -> str:
        return graph.op("Gather", features, np.array(index, np.int64), axis=1)

    symbol, voice = look_up(graph, weights["symbols"], column(SYMBOL)), look_up(graph, weights["voices"], column(VOICE))
    value = graph.op("Add", symbol, voice)
    if columns := context_columns(spec.contexts):
        rows = graph.op("Mod", column(columns), np.array(spec.buckets, np.int32))
        contexts = look_up(graph, weights["contexts"], rows)
        if "contexts.scale" in weights:  # the table is stored in 8 bits
            contexts = graph.op("Mul", contexts, look_up(graph, weights["contexts.scale"], rows))
        value = graph.op("Add", value, graph.op("ReduceSum", contexts, np.array([1], np.int64), keepdims=0))
    return value
