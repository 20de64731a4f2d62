"""A Llama or Qwen2 transformer as an ONNX graph, which runs new tokens against the keys and values of earlier ones.

The residual stream is kept rotated (see products.py), and so is each head's value. Those rotations and the norms' gains
are multiplied into the kernels, so they cost nothing to run.
"""

from dataclasses import dataclass
from math import gcd, sqrt

import numpy as np

from stoicgen.inference.onnx_graph import Graph
from stoicgen.inference.session import Floats
from stoicgen.pretrained.checkpoint import Checkpoint
from stoicgen.pretrained.config import Config
from stoicgen.pretrained.products import bounded_products, product, quantised, reshape, rotate, rotated

NORM_BOUND = 4.5  # a rotated row of unit variance is nearly Gaussian
NORM_EPSILON = 1e-5  # the runtime's; the stream is scaled so that this does what the model's own would
INNER_SPAN = 32  # the one rotation that is done at run time mixes this many channels


@dataclass(frozen=True)
class Layer:
    """Kernels are (inputs, outputs)."""

    attend: Floats  # queries, keys and values, side by side
    attend_bias: Floats | None
    gather: Floats
    gate: Floats
    up: Floats
    down: Floats


def build(graph: Graph, checkpoint: Checkpoint) -> tuple[Floats, Floats]:
    """Writes the graph, a layer at a time. Returns the model's first token's cache and final hidden state.

    Every token attends to the first, whose activations are too large for 8 bits, so it is run here, in float32.
    """
    config, op = checkpoint.config, graph.op
    stream_scale = np.array(sqrt(NORM_EPSILON / config.epsilon), np.float32)
    for name in ("embeddings", "mask", "cosines", "sines"):
        graph.input(name, np.float32)
    graph.input("rows", np.int64)
    stream = op("Mul", rotate(graph, "embeddings", config.width), stream_scale)
    first = rotated(checkpoint.embedding()[config.first_token]) * stream_scale
    caches, first_caches = [], []
    for number in range(config.layers):
        layer = _read_layer(checkpoint, number, float(stream_scale))
        past = [graph.input(f"past{2 * number + part}", np.float32) for part in range(2)]
        stream, cache = _add_layer(graph, config, layer, stream, past)
        first, first_cache = _run_first_token(config, layer, first)
        caches += cache
        first_caches.append(first_cache)
    gain = checkpoint.tensor("model.norm.weight", config.width)[:]
    graph.output(op("Concat", *caches, axis=0))
    graph.output(op("Mul", rotate(graph, _normalise(graph, config, stream), config.width), gain))
    first_hidden = rotated(_normalised(first)) * gain
    if not np.isfinite(first_hidden).all():  # every weight of the layers has had a part in it
        raise FloatingPointError
    return np.concatenate(first_caches), first_hidden


def _read_layer(checkpoint: Checkpoint, number: int, stream_scale: float) -> Layer:
    config = checkpoint.config
    width, inner, span = config.width, config.inner_width, config.head_width
    sizes = {"q": config.heads * span, "k": config.key_heads * span, "v": config.key_heads * span}

    def read(key: str, *shape: int) -> Floats:
        return checkpoint.tensor(f"model.layers.{number}.{key}", *shape)[:]

    def from_stream(key: str, outputs: int, norm: str) -> Floats:
        return rotated(read(f"{key}_proj.weight", outputs, width) * read(f"{norm}_layernorm.weight", width)).T

    def to_stream(key: str, inputs: int, input_span: int) -> Floats:
        return rotated(rotated(read(f"{key}_proj.weight", width, inputs), input_span).T) * stream_scale

    def joined(queries: Floats, keys: Floats, values: Floats) -> Floats:
        return np.concatenate([queries / sqrt(span), keys, rotated(values, span)], axis=-1)

    return Layer(
        joined(*(from_stream(f"self_attn.{part}", size, "input") for part, size in sizes.items())),
        joined(*(read(f"self_attn.{part}_proj.bias", size) for part, size in sizes.items())) if config.biased else None,
        to_stream("self_attn.o", sizes["q"], span),
        from_stream("mlp.gate", inner, "post_attention"),
        from_stream("mlp.up", inner, "post_attention"),
        to_stream("mlp.down", inner, gcd(inner, INNER_SPAN)),
    )


def _add_layer(graph: Graph, config: Config, layer: Layer, stream: str, past: list[str]) -> tuple[str, list[str]]:
    """The stream (tokens, width) after the layer, and the new keys and values, each (1, key heads, tokens, width)."""
    op, heads, key_heads, span = graph.op, config.heads, config.key_heads, config.head_width
    normal = _normalise(graph, config, stream)
    [projected] = bounded_products(graph, normal, NORM_BOUND, (quantised(layer.attend), layer.attend_bias))
    by_head = op("Transpose", reshape(graph, projected, 1, -1, heads + 2 * key_heads, span), perm=[0, 2, 1, 3])
    queries, keys, values = graph.node("Split", (by_head, np.array([heads, key_heads, key_heads])), 3, {"axis": 1})
    queries, keys = (op("com.microsoft.RotaryEmbedding", each, "rows", "cosines", "sines") for each in (queries, keys))
    # The query heads that share a key head become more rows of one product.
    queries = reshape(graph, queries, 1, key_heads, -1, span)
    scores = op("com.microsoft.FusedMatMul", queries, op("Concat", past[0], keys, axis=2), transB=1)
    attended = op("MatMul", op("Softmax", op("Add", scores, "mask")), op("Concat", past[1], values, axis=2))
    by_token = op("Transpose", reshape(graph, attended, heads, -1, span), perm=[1, 0, 2])
    stream = op("Add", stream, product(graph, reshape(graph, by_token, -1, heads * span), quantised(layer.gather)))

    normal = _normalise(graph, config, stream)
    gate, up = bounded_products(graph, normal, NORM_BOUND, (quantised(layer.gate), None), (quantised(layer.up), None))
    inner = op("Mul", op("Mul", gate, op("Sigmoid", gate)), up)
    inner = rotate(graph, inner, config.inner_width, gcd(config.inner_width, INNER_SPAN))
    return op("Add", stream, product(graph, inner, quantised(layer.down))), [keys, values]


def _run_first_token(config: Config, layer: Layer, stream: Floats) -> tuple[Floats, Floats]:
    """At position 0 nothing turns, and the token attends only to itself."""
    projected = _normalised(stream) @ layer.attend + (0 if layer.attend_bias is None else layer.attend_bias)
    cache = projected[config.heads * config.head_width :].reshape(2, config.key_heads, 1, config.head_width)
    stream = stream + cache[1].repeat(config.heads // config.key_heads, axis=0).ravel() @ layer.gather
    gate, up = (_normalised(stream) @ kernel for kernel in (layer.gate, layer.up))
    inner = gate * (1 + np.tanh(gate / 2)) / 2 * up
    return stream + rotated(inner, gcd(config.inner_width, INNER_SPAN)) @ layer.down, cache


def _normalise(graph: Graph, config: Config, stream: str) -> str:
    return graph.op("SimplifiedLayerNormalization", stream, np.ones(config.width, np.float32))


def _normalised(stream: Floats) -> Floats:
    return stream / sqrt(np.mean(stream**2) + NORM_EPSILON)
