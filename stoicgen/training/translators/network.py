"""An encoder-decoder as Keras layers. Each runs over a whole sentence at once: nothing feeds back but the tokens."""

import math
from dataclasses import dataclass

import keras
from keras import layers, ops

from stoicgen.store.specs import ATTENTION_PARTS, TranslatorSpec
from stoicgen.training.translators.sizing import EMBEDDING_SPREAD
from stoicgen.training.worker.network import HiddenState, Network, Tensor
from stoicgen.translation.tokenisers import PADDING


@dataclass(frozen=True)
class Attended:
    keys: Tensor  # (rows, heads, source tokens, width)
    values: Tensor
    is_padding: Tensor  # (rows, 1, 1, source tokens)


class TranslatorNetwork(Network):
    def __init__(self, spec: TranslatorSpec, sources: int, targets: int, precision: str) -> None:
        super().__init__(spec, precision)
        self.spec = spec
        self._source = self.embedding("source", sources, spec.source_embedding, EMBEDDING_SPREAD)
        self._target = self.embedding("target", targets, spec.embedding, EMBEDDING_SPREAD)
        self._encoder = [
            [
                self.recurrent(
                    f"encoder{layer}.{direction}",
                    spec.units if layer else spec.source_embedding,
                    spec.units // len(spec.directions),
                    backwards=direction == "backward",
                )
                for direction in spec.directions
            ]
            for layer in range(spec.encoder_layers)
        ]
        self._decoder = [
            self.recurrent(f"decoder{layer}", spec.units if layer else spec.embedding, spec.units)
            for layer in range(spec.layers)
        ]
        widths = {part: spec.units for part in ATTENTION_PARTS if spec.attention} | {"output": spec.embedding}
        for part, width in widths.items():
            dense = layers.Dense(width, use_bias=False, kernel_initializer="lecun_normal")
            dense.build((None, spec.units))
            self.weights[f"{part}.kernel"] = dense.kernel
        self.weights["head.bias"] = keras.Variable("zeros", (targets,), name="head_bias")

    def encode(self, source: Tensor, training: bool) -> tuple[HiddenState, Attended | None]:
        """source (rows, tokens) -> the decoder's first state, and what it may attend to."""
        is_real = source != PADDING
        value = ops.cast(self._source(source), self.dtype)
        finals = []
        for directions in self._encoder:
            inputs = _normalised(value)
            results = [layer(inputs, mask=is_real) for layer in directions]
            outputs = [*(each[0] for each in results[:-1]), ops.flip(results[-1][0], 1)]  # the last ran backwards
            value = self._joined(value, ops.concatenate(outputs, axis=2), training)
            finals.append(
                [ops.concatenate(parts, axis=1) for parts in zip(*(each[1:] for each in results), strict=True)]
            )
        hidden = [finals[min(layer, len(finals) - 1)] for layer in range(self.spec.layers)]
        if not self.spec.attention:
            return hidden, None
        value = _normalised(value)
        keys, values = (self._by_head(self._project(part, value)) for part in ("key", "value"))
        return hidden, Attended(keys, values, ~is_real[:, None, None, :])

    def decode(
        self, tokens: Tensor, hidden: HiddenState, source: Attended | None, training: bool
    ) -> tuple[Tensor, HiddenState]:
        """tokens (rows, steps) -> outputs (rows, steps, embedding), for `logits`; and the state after them."""
        value = ops.cast(self._target(tokens), self.dtype)
        next_state = []
        for index, (layer, states) in enumerate(zip(self._decoder, hidden, strict=True)):
            output, *after = layer(_normalised(value), initial_state=states)
            value = self._joined(value, output, training)
            next_state.append(after)
            if index == 0 and source:
                value = self._joined(value, self._attend(_normalised(value), source), training)
        return self._project("output", _normalised(value)) / math.sqrt(self.spec.embedding), next_state

    def logits(self, outputs: Tensor) -> Tensor:
        """(tokens, embedding) -> (tokens, targets)"""
        table = ops.cast(self.weights["target"], self.dtype)
        return ops.cast(outputs @ ops.transpose(table), "float32") + self.weights["head.bias"]

    def _attend(self, value: Tensor, source: Attended) -> Tensor:
        queries = self._by_head(self._project("query", value)) / math.sqrt(self.spec.units // self.spec.heads)
        shares = ops.softmax(ops.where(source.is_padding, -1e9, queries @ ops.swapaxes(source.keys, 2, 3)))
        found = ops.swapaxes(shares @ source.values, 1, 2)
        return self._project("context", ops.reshape(found, (ops.shape(value)[0], -1, self.spec.units)))

    def _joined(self, value: Tensor, output: Tensor, training: bool) -> Tensor:
        """A layer adds to what it read, where the widths allow."""
        output = self.dropout(output, training=training)
        return value + output if value.shape[-1] == output.shape[-1] else output

    def _project(self, part: str, value: Tensor) -> Tensor:
        kernel = ops.cast(self.weights[f"{part}.kernel"], self.dtype)
        # As one flat product, which is faster than one for each row.
        flat = ops.reshape(value, (-1, kernel.shape[0])) @ kernel
        return ops.reshape(flat, (ops.shape(value)[0], -1, kernel.shape[1]))

    def _by_head(self, value: Tensor) -> Tensor:
        heads = self.spec.heads
        return ops.swapaxes(ops.reshape(value, (ops.shape(value)[0], -1, heads, self.spec.units // heads)), 1, 2)


def _normalised(value: Tensor) -> Tensor:
    return value * ops.rsqrt(ops.mean(ops.square(value), axis=-1, keepdims=True) + 1e-8)
