"""The hand-written passes through recurrent layers, held to Keras's own."""

import numpy as np
import pytest

from stoicgen.store.specs import CharacterSpec
from stoicgen.text.features import COLUMNS


@pytest.mark.parametrize(
    ("cell", "precision", "tolerance"),
    [("rnn", "float32", 1e-4), ("gru", "float32", 1e-4), ("lstm", "float32", 1e-4), ("lstm", "bfloat16", 0.05)],
)
def test_loss_state_and_gradients_match_keras(cell, precision, tolerance):
    import tensorflow as tf

    from stoicgen.training.characters.network import CharacterNetwork

    spec = CharacterSpec(cell=cell, layers=2, units=6, embedding=4, buckets=11, dropout=0, context_dropout=0)
    rng = np.random.default_rng(0)
    weights = {name: rng.normal(0, 0.5, shape) for name, shape in spec.shapes(7, 0).items()}
    features, targets = rng.integers(7, size=(3, 5, COLUMNS), dtype=np.int32), rng.integers(7, size=(3, 5))
    features[..., 1] = 0
    state = [[rng.normal(0, 0.5, (3, 6)).astype(np.float32) for _ in range(spec.states)] for _ in range(2)]

    def results(precision, in_xla):
        network = CharacterNetwork(spec, 7, 0, precision)
        network.load(weights)
        contexts = network.look_up(network.context_rows(features))
        trained = [weight for name, weight in network.weights.items() if name != "contexts"]

        def run():
            before = tf.nest.map_structure(tf.constant, state)
            with tf.GradientTape() as tape:
                tape.watch(contexts)
                if in_xla:
                    logits, after = network.forward_in_xla(tf.constant(features), contexts, before)
                    logits = tf.transpose(logits, (1, 0, 2))
                else:
                    logits, after = network.forward(features, contexts, before, training=True)
                loss = tf.reduce_mean(tf.nn.sparse_softmax_cross_entropy_with_logits(targets, logits))
            found = tf.nest.flatten([loss, after, tape.gradient(loss, [*trained, contexts])])
            return [tf.cast(tf.convert_to_tensor(each), tf.float32) for each in found]

        return [each.numpy() for each in (tf.function(run, jit_compile=True, autograph=False) if in_xla else run)()]

    network = CharacterNetwork(spec, 7, 0, "float32")
    network.load(weights)
    contexts = network.look_up(network.context_rows(features))
    logits, _ = network.forward(features, contexts, network.blank_state(3), training=False)
    assert network.read(tf.constant(features)).numpy().swapaxes(0, 1) == pytest.approx(logits.numpy(), abs=1e-4)
    for found, expected in zip(results(precision, True), results("float32", False), strict=True):
        assert np.abs(expected).max() > 1e-3
        assert np.abs(found - expected).max() < tolerance * np.abs(expected).max()
