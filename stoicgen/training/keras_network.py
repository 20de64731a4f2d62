"""A member as Keras layers."""

from typing import Any

import keras
import numpy as np
from keras import layers, ops

from stoicgen.store.folder import Arrays
from stoicgen.store.specs import MemberSpec
from stoicgen.text.features import SYMBOL, VOICE, context_columns

Tensor = Any
Memory = list[list[Tensor]]  # for each layer, its states: (rows, units)


class Network:
    def __init__(self, spec: MemberSpec, symbols: int, voices: int, precision: str) -> None:
        keras.utils.set_random_seed(spec.random_seed)
        policy = keras.DTypePolicy("mixed_bfloat16" if precision == "bfloat16" else "float32")
        self.spec = spec
        self.dtype = policy.compute_dtype
        self.columns = context_columns(spec.contexts)

        self._symbols = layers.Embedding(symbols, spec.embedding, keras.initializers.RandomNormal(stddev=1))
        self._voices = layers.Embedding(voices + 1, spec.embedding, "zeros")
        self._contexts = layers.Embedding(spec.buckets if self.columns else 1, spec.embedding, "zeros")
        shared = {
            "return_sequences": True,
            "return_state": True,
            "kernel_initializer": "lecun_normal",
            "recurrent_initializer": "lecun_normal",
            "dtype": policy,
        }
        self._recurrent = [
            layers.LSTM(spec.units, unit_forget_bias=False, **shared)
            if spec.cell == "lstm"
            else layers.GRU(spec.units, **shared)
            for _ in range(spec.layers)
        ]
        self._head = layers.Dense(symbols, kernel_initializer="zeros", dtype=policy, name="head")
        # One mask a sequence, as a recurrent layer's own weights would see it; and whole contexts at a time.
        self._dropout = layers.Dropout(spec.dropout, (None, 1, None), dtype=policy)
        self._context_dropout = layers.Dropout(spec.context_dropout, (None, None, None, 1))

        for embedding in (self._symbols, self._voices, self._contexts):
            embedding.build()
        for index, layer in enumerate(self._recurrent):
            layer.build((None, None, spec.units if index else spec.embedding))
        self._head.build((None, spec.units))

        self.context_table = self._contexts.embeddings
        self.dense_weights = {
            "symbols": self._symbols.embeddings,
            "voices": self._voices.embeddings,
            "head.kernel": self._head.kernel,
            "head.bias": self._head.bias,
        } | {
            f"layer{index}.{name}": getattr(layer.cell, name)
            for index, layer in enumerate(self._recurrent)
            for name in ("kernel", "recurrent_kernel", "bias")
        }
        self.weights = self.dense_weights | ({"contexts": self.context_table} if self.columns else {})
        self.random_states = [*self._dropout.variables, *self._context_dropout.variables]

    def blank_memory(self, rows: int) -> Memory:
        states = 2 if self.spec.cell == "lstm" else 1
        return [[ops.zeros((rows, self.spec.units), self.dtype) for _ in range(states)] for _ in self._recurrent]

    def context_rows(self, features: Tensor) -> Tensor:
        """(rows, steps, COLUMNS) -> (rows, steps, contexts): indices into the context table."""
        return ops.take(features, np.array(self.columns, np.int32), axis=-1) % self.spec.buckets

    def look_up(self, rows: Tensor) -> Tensor:
        return self._contexts(rows)

    def forward(self, features: Tensor, contexts: Tensor, memory: Memory, training: bool) -> tuple[Tensor, Memory]:
        """Logits (rows, steps, symbols). The contexts come looked up, since their table learns apart from the rest."""
        value = self._symbols(features[..., SYMBOL]) + self._voices(features[..., VOICE])
        if self.columns:
            value += ops.sum(self._context_dropout(contexts, training=training), axis=2)
        value = ops.cast(value, self.dtype)
        next_memory = []
        for index, (layer, states) in enumerate(zip(self._recurrent, memory, strict=True)):
            output, *after = layer(value, initial_state=states)
            output = self._dropout(output, training=training)
            value = value + output if index else output
            next_memory.append(after)
        return ops.cast(self._head(value), "float32"), next_memory

    def export(self) -> Arrays:
        with np.errstate(over="ignore"):  # the caller treats infinities as divergence
            return {name: weight.numpy().astype(np.float16) for name, weight in self.weights.items()}

    def load(self, arrays: Arrays) -> None:
        for name, weight in self.weights.items():
            weight.assign(arrays[name].astype(np.float32))
