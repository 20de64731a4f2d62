"""The translator's network and search, on random weights."""

from itertools import product

import numpy as np
import pytest

from stoicgen.inference.decoder import Decoder
from stoicgen.store.members import Member
from stoicgen.store.specs import TranslatorSpec
from stoicgen.translation.beam import beam_search, score
from stoicgen.translation.tokenisers import END, START, padded

SOURCES, TARGETS = [[4, 5, 6, 7, 8, END], [9, 4, END]], [[5, 6, END], [4, 4, 6, 5, END]]


def member(targets=7, seed=0, **settings):
    spec, rng = (
        TranslatorSpec(**{"units": 8, "embedding": 8, "source_embedding": 8} | settings),
        np.random.default_rng(seed),
    )
    weights = {
        name: rng.normal(0, 1.5 / np.sqrt(shape[0]) if "kernel" in name else 0.7, shape).astype(np.float16)
        for name, shape in spec.shapes(10, targets).items()
    }
    return Member("member", spec, weights)


def together(*members):
    return Decoder(list(members), np.full(len(members), 1 / len(members), np.float32))


def distributions(decoder, source, target):
    state, found = decoder.start([source]), []
    for token in [START, *target[:-1]]:
        state, probabilities, _ = decoder.advance(state, np.array([0]), np.array([token]))
        found.append(probabilities[0])
    return np.array(found)


def log_probabilities(decoder, source, target):
    return np.log(distributions(decoder, source, target)[np.arange(len(target)), target])


@pytest.mark.filterwarnings("ignore:.*mask")
@pytest.mark.parametrize(
    ("settings", "tolerance"),
    [
        ({"cell": "lstm"}, 1e-4),
        ({"cell": "gru", "layers": 1, "encoder_layers": 2, "source_embedding": 5}, 1e-4),
        ({"cell": "lstm", "encoder_layers": 2, "bidirectional": False, "attention": False, "embedding": 6}, 1e-4),
        ({"cell": "gru", "bidirectional": False, "attention": False}, 1e-4),
        ({"cell": "lstm", "units": 240, "embedding": 240, "targets": 300}, 0.15),  # wide enough for 8 bits
    ],
)
def test_keras_and_inference_agree_and_padding_changes_nothing(settings, tolerance):
    """Keras gets one batch, padded on both sides; inference gets each pair alone."""
    from stoicgen.training.translators.network import TranslatorNetwork
    from stoicgen.training.translators.train_step import log_probabilities as keras_log_probabilities

    one = member(**settings)
    network = TranslatorNetwork(one.spec, 10, len(one.weights["target"]), "float32")
    network.load(one.weights)
    expected = keras_log_probabilities(network, padded(SOURCES), padded(TARGETS)).numpy()
    found = np.concatenate([log_probabilities(together(one), *pair) for pair in zip(SOURCES, TARGETS, strict=True)])
    assert expected.std() > 0.3
    assert found == pytest.approx(expected, abs=tolerance)


@pytest.mark.parametrize("seed", range(8))
def test_a_beam_of_one_is_greedy(seed):
    decoder, greedy = together(member(seed=seed), member(seed=seed + 50, cell="gru")), []
    while len(greedy) < 11 and END not in greedy:
        first = END if greedy else END + 1
        greedy.append(first + int(distributions(decoder, SOURCES[0], [*greedy, END])[-1, first:].argmax()))
    ((found,),) = beam_search(decoder, SOURCES[:1], 1, 1, 12)
    assert (found.tokens, found.is_cut) == ((greedy, False) if END in greedy else ([*greedy, END], True))


@pytest.mark.parametrize("seed", range(8))
def test_a_wide_beam_is_exhaustive(seed):
    decoder = together(member(seed=seed))
    every = [[*words, END] for length in range(1, 5) for words in product([4, 5, 6], repeat=length)]
    scores = [score(log_probabilities(decoder, SOURCES[0], each).sum(), len(each)) for each in every]
    best = np.argsort(scores)[::-1][:3]
    for count in (1, 3):
        (found,) = beam_search(decoder, SOURCES[:1], 200, count, 5)
        assert [each.tokens for each in found] == [every[index] for index in best[:count]]
        assert found[0].score == pytest.approx(scores[best[0]], abs=1e-5)


@pytest.mark.parametrize("units", [20, 240])
def test_a_sentence_gets_the_very_same_scores_alone_and_in_a_batch(units):
    decoder = together(*(member(301, cell=cell, units=units, embedding=units) for cell in ("lstm", "gru")))
    sources = np.random.default_rng(0).integers(3, 10, (9, 7)).tolist()
    assert beam_search(decoder, sources, 3, 2, 8) == [beam_search(decoder, [each], 3, 2, 8)[0] for each in sources]


@pytest.mark.parametrize("shape", [(6, 24), (24, 6)])
def test_muon_on_the_gram_matrix_equals_keras_muon(shape):
    import keras

    from stoicgen.training.worker.optimisers import Muon

    matrix = keras.ops.convert_to_tensor(np.random.default_rng(0).normal(size=shape).astype(np.float32))
    ours, theirs = (kind().zeropower_via_newtonschulz5(matrix, 3).numpy() for kind in (Muon, keras.optimizers.Muon))
    assert ours == pytest.approx(theirs, abs=1e-4)
