import numpy as np
import pytest
from conftest import pattern_text
from hypothesis import given
from hypothesis import strategies as st

from stoicgen import Corpus, Grid, Watcher
from stoicgen.store.specs import Budget, CharacterSpec
from stoicgen.text.alphabet import BOUNDARY, Alphabet
from stoicgen.text.corpus import Work
from stoicgen.text.features import SYMBOL, VOICE
from stoicgen.training.characters.batches import Batches
from stoicgen.training.characters.dataset import Dataset
from stoicgen.training.characters.task import CharacterTask
from stoicgen.training.halving import rungs, survivors
from stoicgen.training.plan import Plan
from stoicgen.training.shifts import LEAST_SHIFT, Shift, share_out, total_seconds


def dataset(corpus, voices=()):
    return Dataset.of(corpus, Alphabet().extended([corpus.text]), list(voices))


def planned(minutes, cores=2, sentences=600):
    corpus = Corpus.from_text(pattern_text(sentences))
    plan = Plan(Budget(amount=minutes, unit="minutes"), CharacterTask(corpus, Grid.read(), "scratch", Watcher()), cores)
    return plan, plan.records("grid")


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
    assert plan.lengths(members) == {"gru": 150, "word-lstm": 150}
    assert [member.standing.progress for member in members] == [0, 0.6, 0, 0]
    assert planned(10)[0].lengths(members) == {"lstm": 300, "gru": 300, "word-lstm": 300}
    assert [member.standing.progress for member in members] == [0.5, 0.3, 0, 0]


@given(st.lists(st.integers(1, 300), min_size=1, max_size=12), st.integers(1, 5))
def test_workers_end_together_and_each_member_gets_its_whole_time_in_order(lengths, workers):
    queues = share_out([Shift(str(name), each, 0, 1) for name, each in enumerate(lengths)], workers, may_split=True)
    assert len(queues) == workers
    assert max(map(total_seconds, queues)) <= max(sum(lengths) / workers, *lengths) + LEAST_SHIFT
    timed = [(total_seconds(queue[:at]), shift) for queue in queues for at, shift in enumerate(queue)]
    for name, length in enumerate(lengths):
        progress = clock = 0
        for begins, shift in sorted((each for each in timed if each[1].name == str(name)), key=lambda each: each[0]):
            assert (shift.start, shift.seconds) == pytest.approx((progress, length * (shift.until - progress)))
            assert begins >= clock - 1e-6
            progress, clock = shift.until, begins + shift.seconds
        assert progress == 1


def test_halving_ends_with_a_member_a_core():
    assert [rung.members for rung in rungs(16, 2, None)] == [16, 8, 4, 2]
    assert [rung.members for rung in rungs(16, 2, 180)] == [16, 6, 2]
    assert [rung.members for rung in rungs(20, 8, 600)] == [20, 13, 8]
    assert [(rung.members, rung.until) for rung in rungs(3, 4, 60)] == [(3, 1)]


def test_a_complementary_member_goes_on_before_a_better_twin():
    chances = {"best": [0.9, 0.2], "twin": [0.89, 0.2], "other": [0.15, 0.9], "poor": [0.1, 0.1]}
    assert survivors({name: np.log(each) for name, each in chances.items()}, 2) == ["best", "other"]


def test_validation_comes_from_every_work_and_is_not_trained_on():
    words = [f"{number:05} " for number in range(9000)]
    corpus = Corpus((Work("a", "".join(words[:3000])), Work("b", "".join(words[3000:]))), "prose")
    found = dataset(corpus)
    held = set(found.alphabet.decode(found.validation.targets[found.validation.counted]).split())
    trained = set(found.alphabet.decode(found.training).split())
    assert set(found.validation_works) == {0, 1}
    assert len(held) > 300
    assert len(held & trained) < 12  # by chance, where two cut words join


def test_batches_keep_to_their_works_and_voices():
    corpus = Corpus((Work("a", "aA" * 3000, "one"), Work("b", "bB" * 3000, "two")), "prose")
    found = dataset(corpus, ["one", "two"])
    batch = Batches(found, CharacterSpec(works=("b",))).at(3)
    assert set(found.alphabet.decode(batch.targets.ravel())) <= set("bB\n")
    assert set(batch.features[..., VOICE].ravel()) == {0, 2}
    assert np.array_equal(batch.features[:, 1:, SYMBOL], batch.targets[:, :-1])


def test_each_window_of_items_starts_at_one_from_a_blank_state():
    batches = Batches(dataset(Corpus.from_text("\n".join(map(str, range(3000))), "items")), CharacterSpec())
    batch = batches.at(0)
    assert set(batch.features[:, 0, SYMBOL]) == {BOUNDARY}
    assert not batch.carried.any()
    assert not np.array_equal(batch.targets, batches.at(int(batches.steps_per_epoch)).targets)
