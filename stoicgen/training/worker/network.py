"""What every member has as Keras layers."""

from functools import partial
from typing import Any

import keras
import numpy as np
from keras import layers

from stoicgen.store.folder import Arrays
from stoicgen.store.quantisation import dequantised
from stoicgen.store.specs import NetworkSpec

Tensor = Any
HiddenState = list[list[Tensor]]  # for each layer, its states: (rows, units)
RECURRENT_LAYERS = {"rnn": layers.SimpleRNN, "gru": layers.GRU, "lstm": partial(layers.LSTM, unit_forget_bias=False)}


class Network:
    def __init__(self, spec: NetworkSpec, precision: str) -> None:
        keras.backend.clear_session()
        keras.utils.set_random_seed(spec.random_seed)
        self.policy = keras.DTypePolicy("mixed_bfloat16" if precision == "bfloat16" else "float32")
        self.dtype = self.policy.compute_dtype
        self.weights: dict[str, Tensor] = {}  # by their names in a models folder
        self._cell = spec.cell
        # One mask a sequence, as a recurrent layer's own weights would see it.
        self.dropout = layers.Dropout(spec.dropout, (None, 1, None), dtype=self.policy)
        self.random_states = list(self.dropout.variables)

    def embedding(self, name: str, rows: int, width: int, spread: float) -> Any:
        layer = layers.Embedding(rows, width, keras.initializers.RandomNormal(stddev=spread) if spread else "zeros")
        layer.build()
        self.weights[name] = layer.embeddings
        return layer

    def recurrent(self, name: str, inputs: int, units: int, backwards: bool = False) -> Any:
        shared = {
            "return_sequences": True,
            "return_state": True,
            "kernel_initializer": "lecun_normal",
            "recurrent_initializer": "lecun_normal",
            "go_backwards": backwards,
            "dtype": self.policy,
        }
        layer = RECURRENT_LAYERS[self._cell](units, **shared)
        layer.build((None, None, inputs))
        self.weights |= {f"{name}.{part}": getattr(layer.cell, part) for part in ("kernel", "recurrent_kernel", "bias")}
        return layer

    def load(self, arrays: Arrays) -> None:
        """Weights that the arrays lack stay as they are."""
        arrays = dequantised(arrays)
        for name in self.weights.keys() & arrays.keys():
            self.weights[name].assign(arrays[name].astype(np.float32))
