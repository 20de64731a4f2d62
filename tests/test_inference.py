import numpy as np
import pytest

from stoicgen.inference.ensemble_network import EnsembleNetwork
from stoicgen.inference.mixture import best_mixture, fit_mixture
from stoicgen.inference.reading import read_running_text
from stoicgen.store.members import Member
from stoicgen.store.specs import CharacterSpec
from stoicgen.text.alphabet import Alphabet
from stoicgen.text.features import Featuriser
from stoicgen.text.lanes import Lanes

TEXT = "A quick brown fox jumps over the lazy dog, twice.\n"
ALPHABET = Alphabet().extended([TEXT])


def random_member(spec):
    rng = np.random.default_rng(0)
    weights = {
        name: rng.normal(0, 1.5 / np.sqrt(shape[0]) if "kernel" in name else 0.5, shape).astype(np.float16)
        for name, shape in spec.shapes(len(ALPHABET), 1).items()
    }
    return Member("member", spec, weights)


@pytest.mark.parametrize(
    ("cell", "layers", "units", "tolerance"),
    [("rnn", 2, 12, 1e-4), ("gru", 2, 12, 1e-4), ("lstm", 2, 12, 1e-4), ("gru", 2, 144, 0.15), ("lstm", 2, 144, 0.15)],
)
def test_keras_and_inference_agree(cell, layers, units, tolerance):
    """The widest is large enough to run in 8 bits."""
    from stoicgen.training.characters.network import CharacterNetwork

    member = random_member(CharacterSpec(cell=cell, layers=layers, units=units, embedding=8, buckets=97))
    network = CharacterNetwork(member.spec, len(ALPHABET), 1, "float32")
    network.load(member.weights)
    lanes = Lanes.cut(ALPHABET.encode(TEXT), np.array([0]), np.array([len(TEXT)]))
    features = Featuriser(ALPHABET).along(lanes.inputs, 1)
    logits, _ = network.forward(
        features, network.look_up(network.context_rows(features)), network.blank_state(1), False
    )
    logits = logits.numpy()[0]
    expected = (logits - np.log(np.exp(logits).sum(axis=1, keepdims=True)))[np.arange(len(TEXT)), lanes.targets[0]]

    panel = EnsembleNetwork([member], ALPHABET)
    assert expected.std() > 0.5
    assert np.log(panel.measure(lanes, 1)[:, 0]) == pytest.approx(expected, abs=tolerance)
    assert np.log(panel.read(panel.start([1]), TEXT)[1][:, 0, 0]) == pytest.approx(expected, abs=tolerance)


def test_a_row_does_not_depend_on_its_neighbours():
    panel = EnsembleNetwork([random_member(CharacterSpec(units=144, layers=2))], ALPHABET)
    _, alone = panel.read(panel.start([1]), TEXT)
    _, among = panel.read(panel.start([0, 1, 0]), TEXT)
    assert among[:, 1] == pytest.approx(alone[:, 0], rel=0.02)


def test_lanes_give_what_one_long_read_gives():
    panel, text = EnsembleNetwork([random_member(CharacterSpec(units=12))], ALPHABET), TEXT * 70
    in_lanes = np.concatenate(list(read_running_text(panel, ALPHABET.encode(text))))
    assert in_lanes == pytest.approx(panel.read(panel.start([0]), text)[1][:, 0], rel=1e-3)


def test_the_mixture_finds_the_true_shares():
    rng = np.random.default_rng(0)
    sources = np.array([[0.9, 0.05, 0.05], [0.05, 0.9, 0.05], [0.05, 0.05, 0.9]], np.float32)
    drawn = rng.choice(3, 20_000, p=np.array([0.7, 0.3, 0]) @ sources.astype(float).round(2))
    assert fit_mixture(sources.T[drawn]) == pytest.approx([0.7, 0.3, 0], abs=0.02)


def test_a_context_table_in_8_bits_gives_what_its_values_give():
    member = random_member(CharacterSpec(units=12, embedding=8, buckets=97))
    rng = np.random.default_rng(1)
    levels, scale = rng.integers(-127, 128, (97, 8), np.int8), (2.0 ** rng.integers(-9, -5, (97, 1))).astype(np.float16)
    found = []
    for table in ({"contexts": levels, "contexts.scale": scale}, {"contexts": levels * scale}):
        panel = EnsembleNetwork([Member("member", member.spec, member.weights | table)], ALPHABET)
        found.append(panel.read(panel.start([0]), TEXT)[1])
    assert found[0] == pytest.approx(found[1], rel=1e-5)


def test_a_mixtures_figure_is_not_measured_where_its_weights_were_fitted():
    """Each member is lucky on every other symbol, which fitted weights could only overfit."""
    lucky = np.log(np.tile([0.9, 0.1], 50)).astype(np.float16)
    weights, bits = best_mixture([lucky, lucky[::-1]])
    assert weights == pytest.approx([0.5, 0.5], abs=0.01)
    assert bits > 1.5
