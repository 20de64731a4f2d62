"""How a character model learns."""

import sys
from collections.abc import Callable

import numpy as np
import tensorflow as tf
from numpy.typing import NDArray

from stoicgen.machine import has_bfloat16
from stoicgen.store.specs import CharacterSpec
from stoicgen.text.features import Featuriser
from stoicgen.training.characters.batches import Batches
from stoicgen.training.characters.dataset import Dataset
from stoicgen.training.characters.network import CharacterNetwork
from stoicgen.training.worker.network import Tensor
from stoicgen.training.worker.train_step import TrainStep, has_gpu

TABLE_RATES = {"muon": 8, "adam": 60, "sgd": 0.3}  # the context table's learning rate, over the member's
TABLE_MEMORY = 0.99  # of a row's squared gradients, each time that it is used
TABLE_DECAY = 0.04
VALIDATION_NUMBERS = 20_000_000  # held at one time


class CharacterTrainStep(TrainStep):
    network: CharacterNetwork

    def __init__(self, spec: CharacterSpec, dataset: Dataset) -> None:
        precision = spec.precision
        if precision == "auto":
            precision = "bfloat16" if has_bfloat16() and not has_gpu() else "float32"
        network = CharacterNetwork(spec, len(dataset.alphabet), dataset.voices, precision)
        self._table_scale = tf.Variable(tf.zeros((network.context_table.shape[0], 1)))
        self._state = tf.nest.map_structure(tf.Variable, network.blank_state(spec.batch))
        # XLA repays its compiling in either precision, but is untried on other systems, and would shut out cuDNN.
        self._use_xla = use_xla = sys.platform == "linux" and not has_gpu()
        super().__init__(spec, network, "contexts", [self._table_scale, *tf.nest.flatten(self._state)], use_xla)
        self._dataset = dataset
        self._batches = Batches(dataset, spec)
        self.steps_per_epoch = self._batches.steps_per_epoch
        self.step_symbols = spec.batch * spec.window
        self.validation_symbols = int(dataset.validation.counted.size)
        self.choices = len(dataset.alphabet)
        self._learn_dense: Callable[..., Tensor] = tf.function(self._dense_step, jit_compile=use_xla, autograph=False)
        self._learn: Callable[..., Tensor] = tf.function(self._step, autograph=False)
        any_rows = [tf.TensorSpec((None, None, None), tf.int32), tf.TensorSpec((None, None), tf.int32)]
        self._read: Callable[..., Tensor] = tf.function(self._log_probabilities, any_rows, autograph=False)

    def learn(self, step: int, progress: float, learning_rate: float) -> float:
        batch = self._batches.at(step)
        return float(self._learn(batch.features, batch.targets, batch.carried, np.array(learning_rate, np.float32)))

    def validate(self) -> NDArray[np.float32]:
        dataset, lanes, spec = self._dataset, self._dataset.validation, self.network.spec
        features = Featuriser(dataset.alphabet).along(lanes.inputs, dataset.work_voices[dataset.validation_works])
        targets = lanes.targets.astype(np.int32)
        size = max(1, VALIDATION_NUMBERS // (targets.shape[1] * (self.choices + 3 * spec.units + 3 * spec.embedding)))
        parts = [self._read(features[at : at + size], targets[at : at + size]) for at in range(0, len(targets), size)]
        found: NDArray[np.float32] = np.concatenate(parts)[lanes.counted]
        return found

    def _step(self, features: Tensor, targets: Tensor, carried: Tensor, learning_rate: Tensor) -> Tensor:
        self.optimiser.learning_rate.assign(learning_rate)
        rows = self.network.context_rows(features)
        loss, context_gradients = self._learn_dense(features, self.network.look_up(rows), targets, carried)
        if self.network.columns:
            self._learn_contexts(rows, context_gradients, learning_rate * TABLE_RATES[self.network.spec.optimiser])
        return loss

    def _dense_step(self, features: Tensor, contexts: Tensor, targets: Tensor, carried: Tensor) -> Tensor:
        hidden = tf.nest.map_structure(lambda state: state * tf.cast(carried, state.dtype), self._state)
        with tf.GradientTape() as tape:
            tape.watch(contexts)
            if self._use_xla:
                logits, hidden = self.network.forward_in_xla(features, contexts, hidden)
                targets = tf.transpose(targets)
            else:
                logits, hidden = self.network.forward(features, contexts, hidden, training=True)
            loss = tf.reduce_mean(tf.nn.sparse_softmax_cross_entropy_with_logits(targets, logits))
        *gradients, context_gradients = tape.gradient(loss, [*self.trained, contexts])
        self.descend(gradients)
        tf.nest.map_structure(lambda state, value: state.assign(value), self._state, hidden)
        return loss, context_gradients

    def _learn_contexts(self, rows: Tensor, gradients: Tensor, rate: Tensor) -> None:
        """Adagrad with a fading memory, on the rows in use alone: a step costs the same however large the table is."""
        table = self.network.context_table.value
        used, places = tf.unique(tf.reshape(rows, [-1]))
        gradients = tf.math.unsorted_segment_sum(tf.reshape(gradients, [-1, table.shape[1]]), places, tf.size(used))
        scale = TABLE_MEMORY * tf.gather(self._table_scale, used) + tf.reduce_mean(gradients**2, 1, keepdims=True)
        self._table_scale.scatter_update(tf.IndexedSlices(scale, used))
        change = gradients * tf.math.rsqrt(scale + 1e-20) + TABLE_DECAY * tf.gather(table, used)
        table.scatter_sub(tf.IndexedSlices(rate * change, used))

    def _log_probabilities(self, features: Tensor, targets: Tensor) -> Tensor:
        logits = self.network.read(features)
        return -tf.transpose(tf.nn.sparse_softmax_cross_entropy_with_logits(tf.transpose(targets), logits))
