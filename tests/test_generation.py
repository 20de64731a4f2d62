import shutil
import textwrap
from pathlib import Path

import numpy as np
import pytest
from hypothesis import example, given, settings
from hypothesis import strategies as st

from stoicgen import Ensemble, Settings, UsageError, bundled
from stoicgen.errors import WishError
from stoicgen.generation import rounds as contest
from stoicgen.generation.sampling import truncate
from stoicgen.inference.mixture import fit_mixture
from stoicgen.store.folder import Folder
from stoicgen.text.words import words_of


def winners(generation):
    return [round_.winner.text for round_ in generation.rounds]


@pytest.fixture(scope="module")
def long_text(stoics):
    return stoics.generate("From", 12, random_seed=1)


def test_every_round_is_a_contest_that_the_best_wins(long_text, stoics):
    for round_ in long_text.rounds:
        assert len({candidate.member for candidate in round_.candidates}) > 1
        assert round_.winner.score == max(candidate.score for candidate in round_.candidates)
        assert all(0 <= part <= 1 for candidate in round_.candidates for part in candidate.parts.values())
    assert {standing.member for standing in long_text.standings} == {*stoics.members, "consensus"}
    assert sum(standing.wins for standing in long_text.standings) == 12
    assert long_text.standings[1].wins > 0


def test_sentences_are_whole_new_and_of_real_words(long_text, stoics):
    for score in stoics.score(winners(long_text)):
        assert [score.parts[name] for name in ("punctuation", "vocabulary", "novelty")] == [1, 1, 1], score
    assert len(set(winners(long_text))) == 12
    assert 1 <= long_text.text.count("\n\n") <= 6


@pytest.mark.parametrize("effort", ["sample", "quick"])
def test_the_next_round_is_conditioned_on_the_winner(stoics, effort, monkeypatch):
    starts, propose = [], contest._propose
    monkeypatch.setattr(contest, "_propose", lambda *given: starts.append(given[:2]) or propose(*given))
    rounds = stoics.generate("From", 3, random_seed=2, settings=Settings(effort)).rounds
    run, start = starts[2]

    def after(last):
        text = "\n" + rounds[0].winner.text + rounds[1].separator + last.text + rounds[2].separator
        return run.network.read(run.network.start(list(start.state.voices)), text)[0].probabilities

    assert np.abs(after(rounds[1].winner) - start.state.probabilities).max() < 0.004
    assert np.abs(after(rounds[1].candidates[-1]) - start.state.probabilities).max() > 0.008


def test_a_random_seed_repeats_a_text(stoics):
    first = stoics.generate(sentences=2)
    assert stoics.generate(sentences=2, random_seed=first.random_seed) == first
    assert stoics.generate(sentences=2, random_seed=first.random_seed + 1).text != first.text


@settings(max_examples=20)
@given(st.text(max_size=40), st.sampled_from(["sample", "quick"]))
@example("", "quick")
@example("Virtue is enough.", "quick")
@example("He said: “Go", "quick")
@example("[bold red]x[/] ☃ \x1b[2J\r\n", "quick")
@example("no stop at all " * 5000, "quick")
@example("z" * 5000, "quick")
def test_any_seed_begins_the_text(stoics, seed, effort):
    generation = stoics.generate(seed, 1, random_seed=0, settings=Settings(effort))
    assert generation.text.startswith(seed)
    assert generation.text[len(seed) :].strip()
    assert generation.text == generation.rounds[0].winner.text


@pytest.mark.parametrize(
    ("seed", "start"), [("The philos", "The philosoph"), ("The", "The "), ("So it is.", "So it is. ")]
)
def test_a_seed_goes_on_as_a_reader_would_expect(stoics, seed, start):
    assert stoics.generate(seed, 1, random_seed=0).text.startswith(start)


@pytest.mark.parametrize(
    ("wishes", "holds"),
    [
        ({"include": ["Ocean", "grief"]}, lambda text: {"ocean", "grief"} <= set(words_of(text))),
        ({"include": ["laptop"], "invent": True}, lambda text: "laptop" in words_of(text)),
        ({"exclude": ["the", "of", "And"]}, lambda text: not {"the", "of", "and"} & set(words_of(text))),
        ({"min_words": 40}, lambda text: len(words_of(text)) >= 40),
        ({"max_words": 6}, lambda text: len(words_of(text)) <= 6),
        ({"include": ["at all times"]}, lambda text: "at all times" in text.lower()),
        ({"min_chars": 110}, lambda text: len(text) >= 110),
        ({"max_chars": 45}, lambda text: len(text) <= 45),
        ({"max_words": 9, "effort": "sample"}, lambda text: len(words_of(text)) <= 9),
    ],
)
def test_wishes_hold_for_each_sentence(stoics, wishes, holds):
    for text in winners(stoics.generate(sentences=2, random_seed=3, settings=Settings(**{"effort": "quick"} | wishes))):
        assert holds(text), text
        assert text.rstrip("”’)]")[-1] in ".?!"


def test_what_was_posted_is_avoided(stoics):
    posted = stoics.generate(sentences=1, random_seed=4).text
    for text in (f"An old post.\n“{posted.upper()}”\n", textwrap.fill(f"It is old. {posted} So is this.", 30)):
        assert stoics.generate(sentences=1, random_seed=4, settings=Settings(avoid=[text])).text != posted


@pytest.mark.parametrize(
    ("seed", "wishes"),
    [
        ("", {"include": ["laptop"]}),
        ("", {"include": ["death"], "exclude": ["death"]}),
        ("", {"min_words": 12, "max_chars": 14}),
        ("A seed of many words", {"max_words": 3}),
        ("", {"ends_with": "ing"}),
        ("Death", {"exclude": ["death"]}),
    ],
)
def test_a_wish_that_cannot_be_met_gets_a_message(stoics, seed, wishes):
    with pytest.raises(WishError):
        stoics.generate(seed, 1, random_seed=0, settings=Settings(**wishes))


def test_a_voice_keeps_to_its_own_pronouns(stoics):
    def words(voice):
        return set(words_of(stoics.generate(sentences=10, random_seed=5, settings=Settings("quick", voice=voice)).text))

    old, new = {"thou", "thy", "thee", "thyself"}, {"you", "your", "yourself"}
    marcus, seneca = words("marcus"), words("seneca")
    assert (bool(marcus & old), marcus & new, bool(seneca & new), seneca & old) == (True, set(), True, set())
    with pytest.raises(UsageError, match="epictetus, marcus, seneca"):
        words("plato")


def test_top_k_and_top_p():
    row = np.array([[0.1, 0.5, 0.15, 0.25]], np.float32)
    assert list(truncate(row, Settings(top_k=3))[0] > 0) == [False, True, True, True]
    assert list(truncate(row, Settings(top_p=0.7))[0] > 0) == [False, True, False, True]


@pytest.mark.parametrize("greedy", [{"temperature": 0}, {"top_k": 1}, {"top_p": 1e-6}])
def test_greedy_sampling_ignores_the_random_seed(pattern_run, greedy):
    ensemble = Ensemble.load(pattern_run, members=["gru"])
    first, second = (ensemble.generate("The", 1, random_seed=n, settings=Settings("sample", **greedy)) for n in (1, 2))
    assert first.text == second.text
    assert [candidate.member for candidate in first.rounds[0].candidates] == ["gru"]


def test_a_callers_scorer_decides():
    def brevity(sentence, context):
        return 1 / len(sentence.text)

    ensemble = Ensemble.load(scorers={"brevity": brevity}, weights={"brevity": 1e6})
    for round_ in ensemble.generate(sentences=3, random_seed=0, settings=Settings("sample")).rounds:
        assert len(round_.winner.text) == min(len(candidate.text) for candidate in round_.candidates)


@pytest.mark.parametrize("effort", ["sample", "quick"])
@pytest.mark.parametrize("noise", [1, np.nan])
def test_one_broken_member_cannot_spoil_the_text(stoics, effort, noise):
    folder = Folder.open(shutil.copytree(bundled.MODELS, Path("broken")))
    member, rng = folder.manifest.members[0], np.random.default_rng(0)
    weights = folder.read_weights(member)
    folder.write_weights(
        member,
        weights | {k: (noise * rng.normal(size=v.shape)).astype(v.dtype) for k, v in weights.items() if "kernel" in k},
    )
    # Training fits the mixture to how the members do on the validation text, where this one only guesses.
    validation = np.stack([np.exp(folder.read_weights(each)["validation"]) for each in folder.manifest.members], axis=1)
    validation[:, 0] = 1 / len(folder.manifest.alphabet)
    member.mixture_weight = float(fit_mixture(validation.astype(np.float32))[0])
    folder.write_manifest()
    generation = Ensemble.load("broken").generate("From", 4, random_seed=0, settings=Settings(effort))
    assert member.name not in {round_.winner.member for round_ in generation.rounds}
    assert min(score.parts["fluency"] for score in stoics.score(winners(generation))) > 0.2


@pytest.mark.parametrize("seed", ["", "From", "It is so."])
def test_a_text_goes_on_in_the_same_way_from_what_was_written(stoics, seed):
    quick = Settings("quick")
    whole = list(stoics.rounds(seed, 4, random_seed=2, settings=quick))
    written = [round_.winner.text for round_ in whole[:2]]
    assert list(stoics.rounds(seed, 2, random_seed=2, settings=quick, written=written)) == whole[2:]
    assert (
        next(stoics.rounds(seed, 1, random_seed=2, settings=quick, written=["Death is near.", written[1]])) != whole[2]
    )
