from collections import Counter
from functools import cache

import numpy as np
import pytest
from conftest import pattern_text
from hypothesis import given
from hypothesis import strategies as st

from stoicgen import Corpus, Grid, Watcher
from stoicgen.store.manifest import MemberRecord, TrainingState
from stoicgen.store.specs import Budget, CharacterSpec
from stoicgen.text.alphabet import BOUNDARY, Alphabet
from stoicgen.text.corpus import Work
from stoicgen.text.features import SYMBOL, VOICE
from stoicgen.training.characters.batches import Batches
from stoicgen.training.characters.dataset import Dataset
from stoicgen.training.characters.task import CharacterTask
from stoicgen.training.jobs import Checkpoint, Failed, Progress
from stoicgen.training.schedule.budget import plan_members
from stoicgen.training.schedule.halving import rungs, survivors
from stoicgen.training.schedule.scheduler import LEAST_SECONDS, SLICE_SECONDS, Scheduler
from stoicgen.training.task import bigram_bits


def dataset(corpus, voices=()):
    return Dataset.of(corpus, Alphabet().extended([corpus.text]), list(voices))


@cache
def task(sentences=600):
    return CharacterTask(Corpus.from_text(pattern_text(sentences)), Grid.read(), "scratch", [], Watcher())


def minutes(amount):
    return Budget(amount=amount, unit="minutes")


def planned(amount, cores=2, sentences=600):
    return plan_members(task(sentences), minutes(amount), cores, False, 10**10)


def simulate(members, budget, slots, speed=1, late_slots=None):
    """Run the scheduler on a clock of its own. Gives when it ended, each member's seconds, and how often one moved.

    With a budget in epochs, members are `speed` times as fast as planned. `late_slots` holds from 30 s on.
    """
    now, running, worked, builds, ended = 0.0, {}, Counter(), 0, set()
    scheduler = Scheduler(members, task(), budget, slots, False, 0, lambda: now)
    while True:
        for job in scheduler.jobs(late_slots if late_slots and now >= 30 else slots):
            assert job.name not in running
            rate = speed / task().seconds_per_symbol(job.spec)
            whole = budget.amount * task().epoch_symbols(job.spec) / rate
            running[job.name] = (job, now, job.seconds or whole * (1 - job.state.progress), rate)
            builds += job.name not in ended
        if not running:
            return now, worked, builds - len(members)
        name = min(running, key=lambda name: running[name][1] + min(running[name][0].pause_after, running[name][2]))
        job, began, needed, _ = running[name]
        now, ended = began + min(job.pause_after, needed), {name}
        for other, (job, began, needed, rate) in running.items():
            progress = job.state.progress + (1 - job.state.progress) * (now - began) / needed
            scheduler.update(other, Progress(progress, 1, rate, 0))
            if other == name:
                member, status = scheduler.members[name], "finished" if progress > 1 - 1e-9 else "unfinished"
                member.standing, member.status = job.state.model_copy(update={"progress": progress}), status
                worked[name] += now - began
        scheduler.update(name, Checkpoint({}, member.standing, member.status))
        del running[name]


def records(widths, budget):
    return [
        MemberRecord[CharacterSpec](
            name=f"m{index}", requested={}, spec=CharacterSpec(units=units), standing=TrainingState(budget=budget)
        )
        for index, units in enumerate(widths)
    ]


@pytest.mark.parametrize(("amount", "cores", "count"), [(5, 2, 4), (1, 2, 2), (1, 1, 1), (5, 1, 4), (0.5, 8, 4)])
def test_a_short_budget_trains_fewer_members(amount, cores, count):
    assert len(planned(amount, cores)) == count


def test_a_smaller_text_gets_smaller_members_with_more_dropout():
    small, large = (planned(5, sentences=size)[0].spec for size in (500, 50_000))
    assert small.units < large.units
    assert small.dropout > large.dropout


def test_a_resumed_run_is_owed_what_is_left_of_its_minutes():
    def owed(amount):
        members = planned(5)
        members[0].status, members[0].standing.seconds = "finished", 150
        members[1].standing.progress, members[1].standing.seconds = 0.6, 90
        members[2].status = "converged"
        return simulate(members, minutes(amount), 2)[1]

    assert owed(5) == pytest.approx({"gru": 60, "word-lstm": 150}, abs=1)
    assert owed(10) == pytest.approx({"lstm": 150, "gru": 210, "word-lstm": 300}, abs=LEAST_SECONDS)


@given(st.integers(1, 12), st.integers(1, 5), st.integers(2, 20))
def test_in_minutes_all_members_get_the_same_time_and_end_by_the_deadline(count, slots, amount):
    members = records([64] * count, minutes(amount))
    end, worked, moves = simulate(members, minutes(amount), slots)
    assert {member.status for member in members} == {"finished"}
    assert 60 * amount - 3 * LEAST_SECONDS < end <= 60 * amount
    assert max(worked.values()) - min(worked.values()) <= 3 * LEAST_SECONDS
    assert moves <= count + 3 * slots


@given(st.lists(st.integers(100, 400), min_size=1, max_size=9), st.integers(1, 4), st.sampled_from([0.4, 1, 3]))
def test_in_epochs_no_core_is_left_idle_however_members_divide(widths, slots, speed):
    budget = Budget(amount=500, unit="epochs")
    members = records(widths, budget)
    end, worked, _ = simulate(members, budget, slots, speed)
    assert {member.status for member in members} == {"finished"}
    assert end <= max(worked.total() / slots, *worked.values()) + SLICE_SECONDS


def test_a_slot_that_joins_is_used_at_once():
    _, worked, _ = simulate(records([64] * 2, minutes(2)), minutes(2), 1, late_slots=2)
    assert max(worked.values()) > 120 - 30 - SLICE_SECONDS


def test_members_that_the_time_cannot_start_are_not_started_late():
    scheduler = Scheduler(records([64] * 9, minutes(1)), task(), minutes(1), 2, False, 0, lambda: 61)
    jobs = list(scheduler.jobs(2))
    scheduler.update(jobs[0].name, Failed("no matter"))
    assert (len(jobs), list(scheduler.jobs(2))) == (2, [])


def test_the_baseline_knows_what_pairs_tell_and_no_more():
    cycle, noise = np.arange(40_000) % 8, np.random.default_rng(0).integers(8, size=40_000)
    assert bigram_bits(cycle, cycle[:500], 8) < 0.02
    assert bigram_bits(noise[500:], noise[:500], 8) == pytest.approx(3, abs=0.02)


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
