"""How a translator learns."""

from collections.abc import Callable
from functools import lru_cache, partial

import numpy as np
import tensorflow as tf
from numpy.typing import NDArray

from stoicgen.store.specs import TranslatorSpec
from stoicgen.training.translators.dataset import PairDataset
from stoicgen.training.translators.network import Attended, TranslatorNetwork
from stoicgen.training.worker.network import HiddenState, Tensor
from stoicgen.training.worker.train_step import TrainStep
from stoicgen.translation.tokenisers import PADDING, START

VALIDATION_BATCH = 128


class TranslatorTrainStep(TrainStep):
    network: TranslatorNetwork

    def __init__(self, spec: TranslatorSpec, dataset: PairDataset) -> None:
        # "auto" is float32: bfloat16 needs XLA to pay, and XLA would compile anew for each shape of batch.
        network = TranslatorNetwork(spec, dataset.source_vocabulary, dataset.target_vocabulary, spec.precision)
        super().__init__(spec, network, "source" if spec.vectors and spec.freeze_vectors else None, [])
        self._spec, self._dataset = spec, dataset
        self._epoch = lru_cache(maxsize=1)(self._shuffled)
        self.steps_per_epoch = len(self._epoch(0))
        self.step_symbols = round(len(dataset.training.targets.tokens) / self.steps_per_epoch)
        self.validation_symbols = len(dataset.validation.targets.tokens)
        self.choices = dataset.target_vocabulary
        tokens, flags = tf.TensorSpec((None, None), tf.int32), tf.TensorSpec((None, None), tf.bool)
        signature = [tokens, tokens, flags, tf.TensorSpec((), tf.float32)]
        self._learn: Callable[..., Tensor] = tf.function(self._step, signature, autograph=False)
        read = partial(log_probabilities, network)
        self._read: Callable[..., Tensor] = tf.function(read, [tokens, tokens], autograph=False)

    def learn(self, step: int, progress: float, learning_rate: float) -> float:
        epoch, within = divmod(step, int(self.steps_per_epoch))
        batches, pairs = self._epoch(epoch), self._dataset.training
        rows = batches[within % len(batches)]
        source, target = pairs.sources.padded(rows), pairs.targets.padded(rows)
        random = np.random.default_rng([self._spec.random_seed, step])
        forced = random.random(target.shape) < self._spec.teacher_forcing_at(progress)
        return float(self._learn(source, target, forced, np.array(learning_rate, np.float32)))

    def validate(self) -> NDArray[np.float32]:
        pairs = self._dataset.validation
        batches = pairs.batches(VALIDATION_BATCH, np.random.default_rng(0))
        return np.concatenate([self._read(pairs.sources.padded(rows), pairs.targets.padded(rows)) for rows in batches])

    def _shuffled(self, epoch: int) -> list[NDArray[np.intp]]:
        random = np.random.default_rng([self._spec.random_seed, epoch, 1])
        batches = self._dataset.training.batches(self._spec.batch, random)
        return [batches[index] for index in random.permutation(len(batches))]

    def _step(self, source: Tensor, target: Tensor, forced: Tensor, learning_rate: Tensor) -> Tensor:
        self.optimiser.learning_rate.assign(learning_rate)
        network, spec = self.network, self._spec
        with tf.GradientTape() as tape:
            hidden, attended = network.encode(source, training=True)
            inputs = _shifted(target)
            if min(spec.teacher_forcing_at(0), spec.teacher_forcing_at(1)) < 1:
                with tape.stop_recording():
                    inputs = self._with_own_guesses(inputs, forced, hidden, attended)
            outputs, wanted = _real(network.decode(inputs, hidden, attended, training=True)[0], target)
            nats = tf.reduce_mean(tf.nn.sparse_softmax_cross_entropy_with_logits(wanted, network.logits(outputs)))
            loss = nats + spec.label_smoothing * self._lead(outputs, wanted)
        self.descend(tape.gradient(loss, self.trained))
        return nats

    def _lead(self, outputs: Tensor, wanted: Tensor) -> Tensor:
        """Of the right token's logit over the mean: all that label smoothing adds, with no pass over the logits."""
        table, bias = (tf.convert_to_tensor(self.network.weights[name]) for name in ("target", "head.bias"))
        rows = tf.gather(table, wanted) - tf.reduce_mean(table, axis=0)
        leads = tf.reduce_sum(tf.cast(outputs, tf.float32) * rows, axis=1) + tf.gather(bias, wanted)
        return tf.reduce_mean(leads) - tf.reduce_mean(bias)

    def _with_own_guesses(
        self, inputs: Tensor, forced: Tensor, hidden: HiddenState, attended: Attended | None
    ) -> Tensor:
        """Where the teacher is silent, the decoder reads its own likeliest token. No gradient passes through that."""

        def extend(chosen: Tensor, hidden: HiddenState) -> tuple[Tensor, HiddenState]:
            outputs, hidden = self.network.decode(tf.reshape(chosen[:, -1], (-1, 1)), hidden, attended, training=False)
            guess = tf.argmax(self.network.logits(outputs[:, 0]), axis=1, output_type=tf.int32)
            step = tf.shape(chosen)[1]
            return tf.concat([chosen, tf.where(forced[:, step], inputs[:, step], guess)[:, None]], axis=1), hidden

        shapes = (tf.TensorShape((None, None)), tf.nest.map_structure(lambda state: state.shape, hidden))
        is_short = lambda chosen, _: tf.shape(chosen)[1] < tf.shape(inputs)[1]  # noqa: E731
        start = (inputs[:, :1], tf.nest.map_structure(tf.stop_gradient, hidden))
        return tf.while_loop(is_short, extend, start, shapes)[0]


def log_probabilities(network: TranslatorNetwork, source: Tensor, target: Tensor) -> Tensor:
    """Of each target token that is not padding, sentence after sentence."""
    outputs, _ = network.decode(_shifted(target), *network.encode(source, training=False), training=False)
    outputs, wanted = _real(outputs, target)
    return -tf.nn.sparse_softmax_cross_entropy_with_logits(wanted, network.logits(outputs))


def _shifted(target: Tensor) -> Tensor:
    return tf.pad(target[:, :-1], [[0, 0], [1, 0]], constant_values=START)


def _real(outputs: Tensor, target: Tensor) -> tuple[Tensor, Tensor]:
    """Flat, and without the padding."""
    places = tf.where(target != PADDING)
    return tf.gather_nd(outputs, places), tf.gather_nd(target, places)
