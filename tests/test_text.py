import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from stoicgen.text.alphabet import UNKNOWN, Alphabet
from stoicgen.text.corpus_statistics import gather_statistics
from stoicgen.text.features import FIRST_CONTEXT, REACH, Featuriser
from stoicgen.text.lanes import Lanes
from stoicgen.text.sentences import ends_sentence, split_sentences, unbalanced
from stoicgen.text.words import fold, word_hash, words_of


@given(st.text(), st.text())
def test_encoding_round_trips_and_an_alphabet_only_grows(first, second):
    small = Alphabet().extended([first])
    large = small.extended([second])
    assert large.characters.startswith(small.characters)
    assert large.decode(large.encode(first + second)) == first + second


@given(st.text())
def test_adapting_and_folding_keep_the_length(text):
    assert len(Alphabet().extended(["abc “”’"]).adapt(text)) == len(fold(text)) == len(text)


def test_lookalikes_stand_in_for_missing_characters():
    alphabet = Alphabet().extended(["cafe “”’s"])
    assert alphabet.adapt('"Café\'s" ☃') == "“cafe’s” ☃"
    assert alphabet.encode("☃")[0] == UNKNOWN


def contexts(text):
    alphabet = Alphabet().extended(["abcdefghijklmnopqrstuvwxyzT "])
    return Featuriser(alphabet).at(alphabet.encode(text.rjust(REACH, "\n"))[None, -REACH:], 0)[0, FIRST_CONTEXT:]


def test_contexts_see_only_their_own_stretch():
    assert list(contexts("in the") == contexts("of The")) == [True, True, True, False, True]
    assert list(contexts("bathe") == contexts("of the")) == [True, True, False, False, False]
    assert list(contexts("one\na")) == list(contexts("two\na"))


def test_lanes_count_each_symbol_once():
    symbols = np.arange(2, 52, dtype=np.uint16)
    lanes = Lanes.cut(symbols, np.array([0, 20, 40]), np.array([20, 40, 50]), warm_up=5)
    assert list(lanes.targets[lanes.counted]) == list(symbols)
    assert lanes.targets[1, 0] == symbols[15]


@pytest.mark.parametrize(
    "sentences",
    [
        ["Mr. Vale came.", "“Who? Me?” he asked.", "J. Reed left (at last).", "Why? for rain."],
        ["„Wer ist da?“", "»Ich. Nur ich.«", "Gut."],
        ["Кто там?", "Это я."],
        ["no capitals here.", "none at all."],
        ['The plank was 9" wide.', "It sagged.", "We stayed off it."],
        ["They took road C.", "It was shut."],
        ["Here are 4 letters for Dr. Quill."],
        ["Ask the bosn. He knows.", "Then row."],
    ],
)
def test_sentences(sentences):
    assert list(split_sentences(" ".join(sentences), {"bosn"})) == sentences


@given(st.text(st.sampled_from("aB. !\n\r“”(山。\ud800") | st.characters(), max_size=60))
def test_splitting_cuts_nothing_out(text):
    assert "".join("".join(split_sentences(text)).split()) == "".join(text.split())


def test_where_a_sentence_being_written_may_end():
    assert all(ends_sentence(text, ()) for text in ("It was I.", "“Go!”", "In 1984.", "走吧。", "Ask the bosn."))
    assert not any(ends_sentence(text, ()) for text in ("I met Mr.", "for Dr.", "Ask J.", "And so"))
    assert not ends_sentence("Ask the Bosn.", {"bosn"})


def test_unspaced_sentences_and_words():
    assert list(split_sentences("他说：“好。走吧！”我们走了。雨停了．")) == [
        "他说：“好。走吧！”",
        "我们走了。",
        "雨停了．",
    ]
    assert words_of("Don’t 走吧 Straße 42") == ["don't", "走", "吧", "straße"]


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("“a (b) ‘c’s’”", ([], [])),
        ("the gods’ will", ([], [])),
        ("“a", ([0], [])),
        ("a)", ([], [1])),
        ('a 9" nail, "size 9"', ([], [])),
        ('"a" "', ([4], [])),
    ],
)
def test_unbalanced_marks(text, expected):
    assert unbalanced(text) == expected


def test_a_survey_counts_words_pairs_and_runs():
    found = gather_statistics(["Dr. Ash saw the red fox run. " * 3 + "The red hen sat.\n"], "prose")
    hashes = [word_hash(word) for word in "ash saw the red fox".split()]
    assert (found.lexicon.count("red"), found.phrases.pair_count(*hashes[2:4])) == (4, 4)
    assert found.phrases.has_run(hashes)
    assert not found.phrases.has_run(hashes[::-1])
    assert dict(found.lexicon.continuations("r")) == {"e": 4, "u": 3}
    assert "dr" in found.habits.abbreviations
