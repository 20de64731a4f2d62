"""One member's network, optimiser and carried state: a step of learning, and a check of it."""

from collections.abc import Callable

import keras
import numpy as np
import tensorflow as tf
from numpy.typing import NDArray

from stoicgen.machine import has_bfloat16
from stoicgen.store.folder import Arrays
from stoicgen.store.specs import MemberSpec
from stoicgen.text.features import Featuriser
from stoicgen.training.batches import Batch
from stoicgen.training.dataset import Dataset
from stoicgen.training.keras_network import Network, Tensor

TABLE_RATES = {"muon": 8, "adam": 60, "sgd": 0.3}  # the context table's learning rate, over the member's
TABLE_MEMORY = 0.99  # of a row's squared gradients, each time that it is used
TABLE_DECAY = 0.04
VALIDATION_LOGITS = 20_000_000  # held at one time


def has_gpu() -> bool:
    return bool(tf.config.list_physical_devices("GPU"))


class Learner:
    def __init__(self, spec: MemberSpec, dataset: Dataset) -> None:
        keras.backend.clear_session()
        precision = spec.precision
        if precision == "auto":
            precision = "bfloat16" if has_bfloat16() and not has_gpu() else "float32"
        self.network = network = Network(spec, len(dataset.alphabet), dataset.voices, precision)
        self._dataset = dataset
        self._weights = list(network.dense_weights.values())
        self._optimiser = _optimiser(spec)
        self._optimiser.build(self._weights)
        self._table_scale = tf.Variable(tf.zeros((network.context_table.shape[0], 1)))
        self._memory = tf.nest.map_structure(tf.Variable, network.blank_memory(spec.batch))
        # XLA pays with bfloat16 and loses with float32; on a GPU it would shut out cuDNN.
        use_xla = precision == "bfloat16" and not has_gpu()
        self._learn_dense: Callable[..., Tensor] = tf.function(self._dense_step, jit_compile=use_xla, autograph=False)
        self._learn: Callable[..., Tensor] = tf.function(self._step, autograph=False)
        self._read: Callable[..., Tensor] = tf.function(self._log_probabilities, autograph=False, reduce_retracing=True)

    def learn(self, batch: Batch, learning_rate: float) -> float:
        """One step. Gives the batch's nats a character."""
        return float(self._learn(batch.features, batch.targets, batch.carried, np.array(learning_rate, np.float32)))

    def validate(self) -> NDArray[np.float32]:
        """The log-probability of each validation character."""
        dataset, lanes = self._dataset, self._dataset.validation
        features = Featuriser(dataset.alphabet).along(lanes.inputs, dataset.work_voices[dataset.validation_works])
        targets = lanes.targets.astype(np.int32)
        size = max(1, VALIDATION_LOGITS // (targets.shape[1] * len(dataset.alphabet)))
        parts = [self._read(features[at : at + size], targets[at : at + size]) for at in range(0, len(targets), size)]
        found: NDArray[np.float32] = np.concatenate(parts)[lanes.counted]
        return found

    def snapshot(self) -> Arrays:
        """Everything that the next step depends on."""
        values = (variable.numpy() for variable in self._variables())
        return {str(index): v.astype(np.float32) if v.dtype.name == "bfloat16" else v for index, v in enumerate(values)}

    def restore(self, snapshot: Arrays) -> None:
        for index, variable in enumerate(self._variables()):
            variable.assign(tf.cast(snapshot[str(index)], variable.dtype))

    def _variables(self) -> list[Tensor]:
        network = self.network
        carried = [self._table_scale, *tf.nest.flatten(self._memory), *network.random_states]
        return [*network.weights.values(), *self._optimiser.variables, *carried]

    def _step(self, features: Tensor, targets: Tensor, carried: Tensor, learning_rate: Tensor) -> Tensor:
        self._optimiser.learning_rate.assign(learning_rate)
        rows = self.network.context_rows(features)
        loss, context_gradients = self._learn_dense(features, self.network.look_up(rows), targets, carried)
        if self.network.columns:
            self._learn_contexts(rows, context_gradients, learning_rate * TABLE_RATES[self.network.spec.optimiser])
        return loss

    def _dense_step(self, features: Tensor, contexts: Tensor, targets: Tensor, carried: Tensor) -> Tensor:
        memory = tf.nest.map_structure(lambda state: state * tf.cast(carried, state.dtype), self._memory)
        with tf.GradientTape() as tape:
            tape.watch(contexts)
            logits, memory = self.network.forward(features, contexts, memory, training=True)
            loss = tf.reduce_mean(tf.nn.sparse_softmax_cross_entropy_with_logits(targets, logits))
        *gradients, context_gradients = tape.gradient(loss, [*self._weights, contexts])
        self._optimiser.apply([tf.convert_to_tensor(gradient) for gradient in gradients], self._weights)
        tf.nest.map_structure(lambda state, value: state.assign(value), self._memory, memory)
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
        network = self.network
        contexts = network.look_up(network.context_rows(features))
        logits, _ = network.forward(features, contexts, network.blank_memory(tf.shape(features)[0]), training=False)
        return -tf.nn.sparse_softmax_cross_entropy_with_logits(targets, logits)


def _optimiser(spec: MemberSpec) -> Tensor:
    decay = spec.weight_decay or None
    if spec.optimiser == "adam":
        return keras.optimizers.Adam(spec.learning_rate, weight_decay=decay, global_clipnorm=1)
    if spec.optimiser == "sgd":
        return keras.optimizers.SGD(spec.learning_rate, momentum=0.9, weight_decay=decay, global_clipnorm=1)
    # Keras's defaults for Muon change between releases, so each is set.
    return keras.optimizers.Muon(
        spec.learning_rate,
        weight_decay=spec.weight_decay,
        momentum=0.9,
        nesterov=True,
        ns_steps=3,
        rms_rate=0.2,
        adam_beta_1=0.9,
        adam_beta_2=0.99,
        adam_weight_decay=0,
        adam_lr_ratio=1,
        global_clipnorm=1,
        exclude_embeddings=True,
        exclude_layers=["head", "bias"],  # a GRU's bias has two dimensions, and would pass for a kernel
    )
