import numpy as np
import pytest
from conftest import pattern_text

from stoicgen import Corpus, Grid
from stoicgen.store.manifest import Manifest
from stoicgen.store.specs import Budget, MemberSpec
from stoicgen.text.alphabet import BOUNDARY, Alphabet
from stoicgen.text.corpus import Work
from stoicgen.text.features import SYMBOL, VOICE
from stoicgen.text.survey import survey
from stoicgen.training.batches import Batches
from stoicgen.training.dataset import Dataset
from stoicgen.training.plan import Plan


def dataset(corpus, voices=()):
    return Dataset.of(corpus, Alphabet().extended([corpus.text]), list(voices))


def planned(minutes, cores=2, sentences=600):
    corpus = Corpus.from_text(pattern_text(sentences))
    plan = Plan(Budget(amount=minutes, unit="minutes"), dataset(corpus), cores)
    manifest = Manifest.model_construct(habits=survey([corpus.text], "prose").habits, origin=None)
    return plan, plan.records(list(Grid.read().members), manifest, "grid")


@pytest.mark.parametrize(("minutes", "cores", "count"), [(5, 2, 4), (1, 2, 2), (1, 1, 1), (5, 1, 4), (0.5, 8, 4)])
def test_a_short_budget_trains_fewer_members(minutes, cores, count):
    assert len(planned(minutes, cores)[1]) == count


def test_a_smaller_text_gets_smaller_members_with_more_dropout():
    small, large = (planned(5, sentences=size)[1][0].spec for size in (500, 50_000))
    assert small.units < large.units
    assert small.dropout > large.dropout


def test_a_resumed_run_is_owed_what_is_left_of_its_minutes():
    plan, members = planned(5)
    members[0].status, members[0].standing.seconds = "finished", 150
    members[1].standing.progress, members[1].standing.seconds = 0.6, 90
    members[2].status = "converged"
    assert plan.owed(members) == {"gru": pytest.approx(60), "word-lstm": 150}
    assert planned(10)[0].owed(members) == {"lstm": 150, "gru": pytest.approx(210), "word-lstm": 300}


def test_validation_comes_from_every_work_and_is_not_trained_on():
    words = [f"{number:05} " for number in range(9000)]
    corpus = Corpus((Work("a", "".join(words[:3000])), Work("b", "".join(words[3000:]))), "prose")
    found = dataset(corpus)
    held = set(found.alphabet.decode(found.validation.targets[found.validation.counted]).split())
    trained = set(found.alphabet.decode(np.concatenate(found.training)).split())
    assert set(found.validation_works) == {0, 1}
    assert len(held) > 300
    assert len(held & trained) < 12  # by chance, where two cut words join


def test_batches_keep_to_their_works_and_voices():
    corpus = Corpus((Work("a", "aA" * 3000, "one"), Work("b", "bB" * 3000, "two")), "prose")
    found = dataset(corpus, ["one", "two"])
    batch = Batches(found, MemberSpec(works=("b",))).at(3)
    assert set(found.alphabet.decode(batch.targets.ravel())) <= set("bB\n")
    assert set(batch.features[..., VOICE].ravel()) == {0, 2}
    assert np.array_equal(batch.features[:, 1:, SYMBOL], batch.targets[:, :-1])


def test_each_window_of_items_starts_at_one_from_a_blank_state():
    batches = Batches(dataset(Corpus.from_text("\n".join(map(str, range(3000))), "items")), MemberSpec())
    batch = batches.at(0)
    assert set(batch.features[:, 0, SYMBOL]) == {BOUNDARY}
    assert not batch.carried.any()
    assert not np.array_equal(batch.targets, batches.at(int(batches.steps_per_epoch)).targets)
