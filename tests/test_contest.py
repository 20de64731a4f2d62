"""That the contest is real, and that each kind of text comes out whole."""

import json
import random
from dataclasses import replace
from itertools import pairwise
from pathlib import Path
from statistics import fmean

import pytest
from conftest import TINY, assert_refused, pattern_text, run
from runs import FAKE_WORKER

from stoicgen import Corpus, Ensemble, Grid, Settings, Trainer, export_model
from stoicgen.errors import WishError
from stoicgen.generation import penalties, search
from stoicgen.text.corpus_statistics import gather_statistics
from stoicgen.text.phrases import SKETCH, Phrases
from stoicgen.text.words import words_of
from stoicgen.training.backends import process

FIRST = "Ash Black Brad Carl Cold Dun East Fair Glen Hart Kings Lang Mar Nor Oak Red Stan Thorn Wal Whit".split()
MIDDLE = ["", "", "", "ing", "en", "er", "le"]
LAST = "bury by combe dale field ford ham ley mouth port stead ton wick wood worth".split()


def places(count=400):
    rng = random.Random(0)
    return sorted({rng.choice(FIRST) + rng.choice(MIDDLE) + rng.choice(LAST) for _ in range(count)})


@pytest.fixture(scope="module")
def names(tmp_path_factory):
    grid = Grid.from_dict({"epochs": 12, "defaults": TINY, "members": [{"cell": "gru"}]})
    return Trainer(Corpus.from_text("\n".join(places()), "items"), grid).train(tmp_path_factory.mktemp("names"))


@pytest.fixture(scope="module")
def unequal(tmp_path_factory):
    """Verse in stanzas of three lines, by a sound member and by one that has learned nothing."""
    lines = pattern_text().replace("\n\n", " ").split(". ")[:-1]
    verse = "\n\n".join("\n".join(lines[start : start + 3]) for start in range(0, len(lines) - 2, 3))
    members = [{"name": "sound", "cell": "gru"}, {"name": "useless", "units": 8, "learning_rate": 1e-6}]
    grid = Grid.from_dict({"epochs": 5, "defaults": TINY, "members": members})
    return Trainer(Corpus.from_text(verse, "verse"), grid).train(tmp_path_factory.mktemp("unequal"))


@pytest.mark.parametrize("effort", ["sample", "quick"])
def test_a_useless_member_wins_nothing(unequal, effort):
    standings = unequal.generate(sentences=12, random_seed=0, settings=Settings(effort)).as_dict()["standings"]
    assert (standings[-1]["member"], standings[-1]["wins"]) == ("useless", 0)
    assert standings[-1]["mean_score"] < 0.7 * standings[0]["mean_score"]


def test_verse_keeps_its_stanzas(unequal):
    text = unequal.generate(sentences=9, random_seed=0, settings=Settings("quick")).text
    assert [len(stanza.split("\n")) for stanza in text.split("\n\n")] == [3, 3, 3]


def test_a_line_can_be_given_its_ending(unequal):
    text = unequal.generate(sentences=3, random_seed=0, settings=Settings(ends_with="mill")).text
    assert [line.split()[-1] for line in text.split("\n")] == ["mill"] * 3


def test_a_member_searches_under_its_own_probabilities_alone(stoics, monkeypatch):
    used, start = {}, search.BeamSearch.__init__

    def noting(self, *arguments):
        start(self, *arguments)
        used[self.name] = self.next_words.network.names

    monkeypatch.setattr(search.BeamSearch, "__init__", noting)
    stoics.generate(sentences=1, random_seed=0, settings=Settings("quick"))
    assert used == {name: [name] for name in stoics.members} | {"consensus": stoics.members}


def test_a_name_never_changes_a_score(stoics):
    """A candidate scores what `score` gives its text, which knows no contestant."""
    voiceless = Ensemble.load()
    voiceless.manifest.voices = []
    (round_,) = voiceless.rounds(sentences=1, random_seed=0, settings=Settings("quick"))
    again = stoics.score(candidate.text for candidate in round_.candidates)
    assert [each.score for each in round_.candidates] == pytest.approx([each.score for each in again], abs=1e-3)


def test_a_lone_member_has_no_consensus(names):
    assert [standing.member for standing in names.generate(random_seed=0).standings] == ["gru"]


def test_separate_sentences_each_start_from_the_seed(stoics):
    settings = Settings("quick", separate=True)
    lines = stoics.generate("Death", 3, random_seed=0, settings=settings).text.split("\n")
    assert len(set(lines)) == 3
    assert all(line.startswith("Death") for line in lines)
    assert next(stoics.rounds("Death", random_seed=0, settings=settings, written=lines[:2])).winner.text == lines[2]


def test_names_are_new_and_spelt_as_the_list_spells(names):
    made = names.generate(sentences=150, random_seed=0).text.split("\n")
    assert len(set(made) - set(places())) == 150
    seen = {pair for place in places() for pair in pairwise(f"^{place}$")}
    assert {pair for name in made for pair in pairwise(f"^{name}$")} <= seen


def test_a_name_is_never_cut_to_fit(names):
    made = names.generate(sentences=20, random_seed=0, settings=Settings(max_chars=7)).text.split("\n")
    assert max(map(len, made)) <= 7
    assert fmean(names.inspect(name).next["gru"]["\n"] for name in made) > 0.25  # in mid-word it is near 0


def test_names_can_be_long_and_given_an_ending(names):
    settings = Settings(min_chars=10, ends_with="wick")
    made = names.generate(sentences=6, random_seed=0, settings=settings).text.split("\n")
    assert all(len(name) >= 10 and name.endswith("wick") for name in made)


def test_a_list_goes_on_in_the_same_way_from_what_was_written(names):
    whole = list(names.rounds(sentences=40, random_seed=1))
    written = [round_.winner.text for round_ in whole[:35]]
    assert list(names.rounds(sentences=5, random_seed=1, written=written)) == whole[35:]


def test_a_list_that_runs_out_gives_what_was_found(names):
    with pytest.raises(WishError, match="no new item after") as raised:
        names.generate("Ashh", 500, random_seed=0, settings=Settings(max_chars=7))
    found = raised.value.found.text
    result = run(
        "generate", "--models", names.path, "--seed", "Ashh", "-n", 500, "--max-chars", 7, "--random-seed", 0, "--json"
    )
    assert_refused(result, "no new item after")
    assert json.loads(result.stdout)["text"] == found


def test_a_lists_folder_does_not_hold_the_list(names):
    stored = b"".join(path.read_bytes().lower() for path in names.path.iterdir() if path.is_file())
    assert sum(place.lower().encode() in stored for place in places()) < 10  # the samples from training


def test_lists_with_few_of_their_pairs_in_common_are_not_held_to_them():
    rng = random.Random(0)
    glyphs = "\n".join("".join(chr(rng.randrange(0x4E00, 0x5200)) for _ in range(2)) for _ in range(300))
    assert not gather_statistics([glyphs + "\n"], "items").habits.has_character_pairs


def test_inspection_gives_each_characters_bits_and_what_comes_next(stoics):
    found = stoics.inspect("It is the nature of the univers")
    assert "".join(each.character for each in found.characters) == "It is the nature of the univers"
    assert list(found.next) == [*stoics.members, "consensus"]
    assert next(iter(found.next["consensus"])) in "ea"
    assert sum(found.next["consensus"].values()) == pytest.approx(1, abs=0.01)
    expected, odd = (stoics.inspect(f"It is the nature of the univers{last}").characters[-1].bits for last in "eq")
    assert (2**-expected, odd > 8) == (pytest.approx(found.next["consensus"]["e"], rel=1e-3), True)


def test_results_display_briefly_and_as_text(stoics):
    generation = stoics.generate("<b>" + "So it is. " * 300, 1, settings=Settings("sample"))
    for result in (stoics, generation, generation.rounds[0], stoics.inspect("<b>" * 300), stoics.evaluate("<b>")):
        assert len(repr(result)) < 400
        assert "<table" in result._repr_html_()
        assert "<b>" not in result._repr_html_()


def test_a_sketch_is_enough_to_know_a_text_again():
    rng = random.Random(0)
    book, other = (" ".join(rng.choices(FIRST + LAST, k=20_000)) + ".\n" for _ in range(2))
    whole = gather_statistics([book], "prose").phrases
    sketch = Phrases(whole.pairs, whole.runs[whole.runs < SKETCH])
    assert sketch.has_read(gather_statistics([book[:10_000]], "prose").phrases)
    assert not sketch.has_read(gather_statistics([other], "prose").phrases)


def test_a_short_list_exports_under_500_kb(monkeypatch):
    monkeypatch.setattr(process, "COMMAND", FAKE_WORKER)  # sizes don't depend on learning
    made = Trainer(Corpus.from_text("\n".join(places(600)[:400]), "items")).train("run")
    export_model(made.path, "page")
    assert Path("page/model.onnx").stat().st_size < 500_000


def test_a_real_name_beats_a_mash(names):
    real, mash = names.score([places()[0], "zzzzqx"])
    assert real.score > mash.score


@pytest.mark.parametrize(
    ("change", "is_sound"), [({}, True), ({"frequency": 0.9}, False), ({"frequency": 0, "repetition": -0.5}, False)]
)
def test_the_penalties_keep_sentences_fluent_and_varied(stoics, monkeypatch, change, is_sound):
    monkeypatch.setattr(penalties, "UNGUIDED", replace(penalties.UNGUIDED, **change))
    winners = [each.winner for each in stoics.rounds(sentences=10, random_seed=0, settings=Settings("quick"))]
    words = [word for winner in winners for word in words_of(winner.text)]
    figures = fmean(winner.parts["fluency"] for winner in winners), len(set(words)) / len(words)
    assert (figures[0] > 0.7 and figures[1] > 0.54) == is_sound, figures
