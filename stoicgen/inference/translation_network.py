"""One translator as ONNX operators: its encoder over a whole sentence, and one step of its decoder."""

import numpy as np

from stoicgen.inference.layers import cell_step, dense, layer_weights, look_up
from stoicgen.inference.onnx_graph import Graph
from stoicgen.store.folder import Arrays
from stoicgen.store.specs import TranslatorSpec

NORMALISED_BOUND = 6  # in 8 bits, a normalised vector's rare values beyond this are clipped
GATE_ORDER = {"lstm": [0, 3, 1, 2], "gru": [0, 1, 2]}  # ONNX's, by Keras's


def add_encoder(graph: Graph, spec: TranslatorSpec, weights: Arrays, source: str) -> tuple[list[str], list[str]]:
    """source (tokens,) -> the decoder's first state [(1, units)], and what it may attend to."""
    op = graph.op
    value = look_up(graph, weights["source"], source)
    finals = []
    for layer in range(spec.encoder_layers):
        width = spec.units if layer else spec.source_embedding
        inputs = _shaped(graph, _normalised(graph, value, width), -1, 1, width)
        output, *final = _whole_layer(graph, spec, weights, f"encoder{layer}", inputs)
        output = _shaped(graph, output, -1, spec.units)
        value = op("Add", value, output) if width == spec.units else output
        finals.append([_shaped(graph, each, 1, spec.units) for each in final])
    state = [op("Identity", each) for layer in range(spec.layers) for each in finals[min(layer, len(finals) - 1)]]
    if not spec.attention:
        return state, []
    value = _normalised(graph, value, spec.units)

    def by_head(part: str, order: list[int]) -> str:
        projected = dense(graph, value, weights[f"{part}.kernel"], None, None)
        return op("Transpose", _shaped(graph, projected, 1, -1, spec.heads, spec.units // spec.heads), perm=order)

    return state, [by_head("key", [0, 2, 3, 1]), by_head("value", [0, 2, 1, 3])]


def add_decoder_step(
    graph: Graph, spec: TranslatorSpec, weights: Arrays, tokens: str, state: list[str], source: list[str]
) -> tuple[str, list[str], str | None]:
    """tokens (rows,) -> probabilities (rows, targets), the next state, and attention (rows, source tokens)."""
    value = look_up(graph, weights["target"], tokens)
    next_state, attention = [], None
    for layer in range(spec.layers):
        width = spec.units if layer else spec.embedding
        own = state[layer * spec.states :][: spec.states]
        after = cell_step(graph, weights, f"decoder{layer}", _normalised(graph, value, width), NORMALISED_BOUND, own)
        value = graph.op("Add", value, after[0]) if width == spec.units else after[0]
        next_state += after
        if layer == 0 and spec.attention:
            context, attention = _attend(graph, spec, weights, _normalised(graph, value, spec.units), *source)
            value = graph.op("Add", value, context)
    output = dense(graph, _normalised(graph, value, spec.units), weights["output.kernel"], None, NORMALISED_BOUND)
    head = weights["target"].T.astype(np.float32) / np.float32(np.sqrt(spec.embedding))
    # The output has no known bound, so each row is scaled by its own largest value.
    peak = graph.op("ReduceMax", graph.op("Abs", output), np.array([1], np.int64))
    peak = graph.op("Add", peak, np.array(1e-6, np.float32))
    logits = graph.op("Mul", dense(graph, graph.op("Div", output, peak), head, None, 1), peak)
    logits = graph.op("Add", logits, weights["head.bias"].astype(np.float32))
    return graph.op("Softmax", logits, axis=1), next_state, attention


def _attend(graph: Graph, spec: TranslatorSpec, weights: Arrays, value: str, keys: str, values: str) -> tuple[str, str]:
    op, width = graph.op, spec.units // spec.heads
    query = dense(graph, value, weights["query.kernel"] / np.float32(np.sqrt(width)), None, NORMALISED_BOUND)
    alignment = op("Softmax", op("MatMul", _shaped(graph, query, -1, spec.heads, 1, width), keys), axis=3)
    found = _shaped(graph, op("MatMul", alignment, values), -1, spec.units)
    attention = op("ReduceMean", alignment, np.array([1, 2], np.int64), keepdims=0)
    return dense(graph, found, weights["context.kernel"], None, None), attention


def _whole_layer(graph: Graph, spec: TranslatorSpec, weights: Arrays, layer: str, inputs: str) -> list[str]:
    """By ONNX's own recurrent operators: the outputs, then the final state."""
    order = GATE_ORDER[spec.cell]
    stacks = []
    for direction in spec.directions:
        kernel, recurrent, bias = (
            np.concatenate([np.split(each, len(order), axis=-1)[gate] for gate in order], axis=-1).astype(np.float32)
            for each in layer_weights(weights, f"{layer}.{direction}")
        )
        stacks.append((kernel.T, recurrent.T, np.append(bias, 0 * bias) if spec.cell == "lstm" else bias.ravel()))
    settings: dict[str, int | str | list[int]] = {
        "hidden_size": spec.units // len(spec.directions),
        "direction": "bidirectional" if spec.bidirectional else "reverse",
        **({"linear_before_reset": 1} if spec.cell == "gru" else {}),
    }
    return graph.node(spec.cell.upper(), (inputs, *map(np.stack, zip(*stacks, strict=True))), 1 + spec.states, settings)


def _normalised(graph: Graph, value: str, width: int) -> str:
    """Each row, at a root mean square of 1."""
    return graph.op("Mul", graph.op("LpNormalization", value, axis=1), np.array(np.sqrt(width), np.float32))


def _shaped(graph: Graph, value: str, *shape: int) -> str:
    return graph.op("Reshape", value, np.array(shape, np.int64))
