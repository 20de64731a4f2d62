import math

import numpy as np
import pytest

from stoicgen import Context, Ensemble, Sentence, UsageError
from stoicgen.scoring.jury import Jury
from stoicgen.text.corpus_statistics import gather_statistics

SOUND = "A man who has learned to be content with little will not be afraid of what fortune can take away."


@pytest.mark.parametrize(
    ("old", "new", "scorer", "blamed"),
    [
        ("away.", "away", "punctuation", "away"),
        ("content", "“content", "punctuation", "“"),
        ("little", "little ,", "punctuation", " ,"),
        ("with", "with with", "repetition", "with with"),
        ("fortune", "fortume", "vocabulary", "fortume"),
        ("be afraid of", "afraid of be", "fluency", None),
    ],
)
def test_damage_lowers_the_score_and_is_pointed_at(stoics, old, new, scorer, blamed):
    sound, damaged = stoics.score([SOUND, SOUND.replace(old, new)])
    assert damaged.score < sound.score
    assert damaged.parts[scorer] < sound.parts[scorer]
    if blamed:
        assert blamed in [damaged.text[fault.start : fault.end] for fault in damaged.faults[scorer]]


def test_neither_fillers_nor_sheer_length_nor_nothing_wins(stoics):
    rivals = ["What then?", "It is not in our power.", "", SOUND[:-1] + ", and the man who is not" * 8 + "."]
    sound, *others = stoics.score([SOUND, *rivals])
    assert all(other.score < sound.score for other in others)
    assert others[2].score == 0


def test_a_score_does_not_depend_on_its_neighbours_or_its_quotes(stoics):
    alone = stoics.score(["“It is a man’s duty.”"])[0]
    assert stoics.score([SOUND, '"It is a man\'s duty."', "No."])[1].score == pytest.approx(alone.score, abs=1e-3)


def judged(text, corpus, kind, said=""):
    context = Context(kind, gather_statistics([corpus], kind), 2)
    context.remember(said)
    return Jury({}, {}).score([Sentence(text, np.ones(len(text)))], context)[0].parts


def test_novelty_counts_runs_of_eight_and_whole_items():
    corpus = "One two three four five six seven eight nine ten.\n"
    assert judged("Two three four five six seven eight ten.", corpus, "prose")["novelty"] == 1
    assert judged("Two three four five six seven eight nine one one.", corpus, "prose")["novelty"] == pytest.approx(0.2)
    assert [judged(name, "ada\nbea\n", "items")["novelty"] for name in ("Ada", "Adabea")] == [0, 1]


def test_repetition_looks_at_earlier_sentences_and_forgets_old_ones():
    assert judged("Red fox ran.", "A b.\n", "prose", said="The red fox sat.")["repetition"] == 0.5
    assert judged("Red fox ran.", "A b.\n", "prose", said="The red fox sat." + " on" * 3000)["repetition"] == 1


def test_bad_weights_and_scorers_are_refused():
    with pytest.raises(UsageError, match="fluency"):
        Ensemble.load(weights={"fluent": 1})
    with pytest.raises(UsageError, match="from 0 to 1"):
        Ensemble.load(scorers={"loud": lambda sentence, context: 2}).score([SOUND])


def test_evaluation_charges_every_character_and_mixes_probabilities(stoics):
    known, strange = stoics.evaluate(SOUND), stoics.evaluate(SOUND + "☃")
    assert (known.characters, strange.characters) == (len(SOUND), len(SOUND) + 1)
    assert 20 < strange.bits_per_char * strange.characters - known.bits_per_char * known.characters < 60
    one = stoics.evaluate("T")
    weights = {member.name: member.mixture_weight for member in stoics.manifest.members}
    mean = sum(weights[name] * 2**-bits for name, bits in one.members.items())
    assert one.bits_per_char == pytest.approx(-math.log2(mean), abs=1e-4)


def test_short_maxims_beat_salad_and_mash_but_a_filler_does_not_beat_them(stoics):
    maxims = stoics.score(["Anger is a short madness.", "Life is short.", "No man is happy without virtue."])
    rivals = stoics.score(
        [
            "Short is madness a anger.",
            "Asd fjkl qwpe zxcv mnb poiu lkjh wert sdfg xcvb yuio hjkl.",
            "The virtue of which fortune man is by nature not to wise death benefit and reason things.",
            "What then?",
        ]
    )
    assert min(each.score for each in maxims) > max(each.score for each in rivals)
    assert not any("substance" in each.faults for each in maxims)
