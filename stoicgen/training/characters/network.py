"""A character model as Keras layers."""

from typing import Any

import numpy as np
from keras import layers, ops

from stoicgen.store.specs import CharacterSpec
from stoicgen.text.features import SYMBOL, VOICE, context_columns
from stoicgen.training.worker.network import HiddenState, Network, Tensor
from stoicgen.training.worker.recurrence import dense, read, recur


class CharacterNetwork(Network):
    def __init__(self, spec: CharacterSpec, symbols: int, voices: int, precision: str) -> None:
        super().__init__(spec, precision)
        self.spec = spec
        self.columns = context_columns(spec.contexts)
        self._symbols = self.embedding("symbols", symbols, spec.embedding, spread=1)
        self._voices = self.embedding("voices", voices + 1, spec.embedding, spread=0)
        self._contexts = self.embedding("contexts", spec.buckets if self.columns else 1, spec.embedding, spread=0)
        self.context_table = self.weights["contexts"] if self.columns else self.weights.pop("contexts")
        self._recurrent = [
            self.recurrent(f"layer{layer}", spec.units if layer else spec.embedding, spec.units)
            for layer in range(spec.layers)
        ]
        self._head = layers.Dense(symbols, kernel_initializer="zeros", dtype=self.policy, name="head")
        self._head.build((None, spec.units))
        self.weights |= {"head.kernel": self._head.kernel, "head.bias": self._head.bias}
        self._context_dropout = layers.Dropout(spec.context_dropout, (None, None, None, 1))  # whole contexts at a time
        self.random_states += self._context_dropout.variables

    def blank_state(self, rows: int) -> HiddenState:
        shape = (rows, self.spec.units)
        return [[ops.zeros(shape, self.dtype) for _ in range(self.spec.states)] for _ in self._recurrent]

    def context_rows(self, features: Tensor) -> Tensor:
        """(rows, steps, COLUMNS) -> (rows, steps, contexts): indices into the context table."""
        return ops.take(features, np.array(self.columns, np.int32), axis=-1) % self.spec.buckets

    def look_up(self, rows: Tensor) -> Tensor:
        return self._contexts(rows)

    def forward(
        self, features: Tensor, contexts: Tensor, hidden: HiddenState, training: bool
    ) -> tuple[Tensor, HiddenState]:
        """Logits (rows, steps, symbols). The contexts come looked up, since their table learns apart from the rest."""
        value = ops.cast(self._embed(features, contexts, training), self.dtype)
        next_state = []
        for index, (layer, states) in enumerate(zip(self._recurrent, hidden, strict=True)):
            output, *after = layer(value, initial_state=states)
            output = self.dropout(output, training=training)
            value = value + output if index else output
            next_state.append(after)
        return ops.cast(self._head(value), "float32"), next_state

    def forward_in_xla(self, features: Tensor, contexts: Tensor, hidden: HiddenState) -> tuple[Tensor, HiddenState]:
        """The same in training, faster on a CPU. Logits are (steps, rows, symbols)."""
        rows, steps, _ = features.shape
        value = ops.swapaxes(self._embed(features, contexts, training=True), 0, 1)
        next_state = []
        for index, (layer, states) in enumerate(zip(self._recurrent, hidden, strict=True)):
            output, after = recur(self.spec.cell, value, states, _weights(layer), self.dtype)
            mask = self.dropout(ops.ones((rows, 1, self.spec.units)), training=True)
            output *= ops.cast(mask[:, 0], "float32")
            value = value + output if index else output
            next_state.append([ops.cast(each, self.dtype) for each in after])
        logits = dense(ops.reshape(value, (steps * rows, -1)), self._head.kernel, self.dtype) + self._head.bias
        return ops.reshape(logits, (steps, rows, -1)), next_state

    def read(self, features: Tensor) -> Tensor:
        """Logits (steps, rows, symbols) from a blank state, in float32 as inference will give them."""
        value = ops.swapaxes(self._embed(features, self.look_up(self.context_rows(features)), training=False), 0, 1)
        blank = [ops.zeros((ops.shape(features)[0], self.spec.units))] * self.spec.states
        for index, layer in enumerate(self._recurrent):
            output = read(self.spec.cell, value, blank, _weights(layer))
            value = value + output if index else output
        return value @ self.weights["head.kernel"].value + self.weights["head.bias"].value

    def _embed(self, features: Tensor, contexts: Tensor, training: bool) -> Tensor:
        value = self._symbols(features[..., SYMBOL]) + self._voices(features[..., VOICE])
        if self.columns:
            value += ops.sum(self._context_dropout(contexts, training=training), axis=2)
        return value


def _weights(layer: Any) -> list[Tensor]:
    return [layer.cell.kernel, layer.cell.recurrent_kernel, layer.cell.bias]
