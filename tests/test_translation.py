import json
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest
import yaml
from conftest import SOUNDS, STOICGEN, assert_refused, reversals, run
from hypothesis import given, settings
from hypothesis import strategies as st

from stoicgen import Grid, Pairs, Translator, UsageError
from stoicgen.store.folder import Folder

UNSEEN = [row for row in reversals(300, seed=1) if row not in set(reversals(3000))][:100]


@pytest.fixture(scope="module")
def translator(reversal_run):
    return Translator.load(reversal_run)


def tsv(name, rows):
    Path(name).write_text("".join(f"{source}\t{target}\n" for source, target in rows))
    return name


def test_a_toy_reversal_is_learned(translator):
    result = translator.evaluate(Pairs.from_rows(UNSEEN))
    assert np.mean([found == row[1] for found, row in zip(result.translations, UNSEEN, strict=True)]) > 0.95
    assert min(each.bleu for each in result.members.values()) > 90
    assert 1 < result.perplexity < 1.4


def test_attention_finds_the_word_that_is_being_written(translator):
    (found,) = translator.attention("cat dog owl bee")
    assert (found.source[:4], found.target[:4]) == (["cat", "dog", "owl", "bee"], ["bee", "owl", "dog", "cat"])
    assert found.weights.sum(axis=1) == pytest.approx(1, abs=1e-4)
    assert found.weights[0, 3] > found.weights[0, 0]
    assert found.weights[3, 0] > found.weights[3, 3]


def test_nothing_of_a_long_line_is_dropped(translator):
    words = list(SOUNDS) * 500
    assert len(translator.translate(" ".join(words)).split()) == pytest.approx(len(words), rel=0.03)
    assert translator.translate("x" * 5000 + "\n\n" + "☃" * 500).count("\n") == 2


@pytest.mark.parametrize("literal", ["1984", "3,50 €", "Okonkwo", "Ana Łoś", "https://example.org/a?b=1.Z", "山田"])
def test_what_the_models_do_not_know_is_copied_to_its_place(translator, literal):
    (found,) = translator.translations([f"cat dog {literal} owl"], n_best=2)
    assert (found.text, found.notes) == (f"owl {literal} dog cat", ())
    assert " ".join(found.copied) == literal
    assert literal in found.alternatives[1].text
    (shown,), _ = translator.attention_maps([found])
    assert (shown.source[2], shown.target[1]) == (literal, literal)


@pytest.mark.parametrize("line", ["😀", "👍🏽 🇵🇱", "1984", "...", "www.example.org", "Okonkwo!", "他来了。"])
def test_nothing_is_invented_for_a_line_with_nothing_to_translate(translator, line):
    assert translator.translate(line) == line


LITERALS = ["7", "1984", "12:30", "A380", "Okonkwo", "😀", "❤️", "ann@example.org", "@ann", "http://example.org/a_(b)"]


@settings(max_examples=60)
@given(st.lists(st.sampled_from([*LITERALS, *SOUNDS, "cat.", "„owl", "bee!“", "(", ")"]), max_size=25))
def test_every_literal_reaches_the_output(translator, words):
    text = translator.translate(" ".join(words))
    assert [text.count(each) for each in LITERALS] == [words.count(each) for each in LITERALS]


def test_the_user_is_told_what_could_not_be_carried_over(reversal_run):
    result = run("translate", "run", "--models", reversal_run, "--json", stdin="cat dog\ncat zebra dog 7\n")
    plain, odd = map(json.loads, result.stdout.splitlines())
    assert (plain["copied"], plain["notes"], odd["copied"]) == ([], [], ["7"])
    assert '"zebra"' in odd["notes"][-1]
    assert result.stderr.splitlines() == [f"line 2: {note}" for note in odd["notes"]]


def test_a_literal_with_no_place_follows_its_sentence(reversal_run):
    translator = Translator.load(reversal_run)
    translator._search._placeholders._words = []  # as where the two languages share no word
    (found,) = translator.translations(["cat 1984 dog"])
    assert found.text == "dog cat 1984"
    assert 'no place for "1984"' in found.notes[0]


def test_a_word_that_brings_another_with_it_is_no_placeholder(reversal_run, monkeypatch):
    placeholders = Translator.load(reversal_run)._search._placeholders
    model = placeholders._model
    (owl,) = model.source.encode(["owl"])

    def log_probabilities(sources, targets):
        """The owl is the surest to be copied, but its translation never ends there."""
        return [np.array([0.0, -9] if source == owl else [-1.0, -1]) for source in sources]

    monkeypatch.setattr(type(model), "log_probabilities", staticmethod(log_probabilities))
    assert placeholders._words[-1] == "owl"


def test_a_released_translator_copies_names_and_keeps_its_other_results(data):
    released = Translator.load(data / "format-1/translator")
    lines = {
        "I am happy.": "Soy feliz.",
        "Zbigniew is happy.": "Zbigniew es feliz.",
        "I like Priya. 😀": "Me gusta Priya. 😀",
        '"I am happy. You are sad."': '"Soy feliz. Eres triste."',
    }
    assert [each.text for each in released.translations(lines)] == list(lines.values())
    assert released.translate("I don’t know.") == released.translate("I don't know.")


def test_maps_are_of_the_first_sentences_and_all_are_counted(translator):
    lines = ["cat dog. owl bee.", "", "😀", "hen ram. ram hen. cat cat."]
    for given_lines in (lines, list(translator.translations(lines))):
        maps, count = translator.attention_maps(given_lines, most=3)
        assert ([each.source[0] for each in maps], count) == (["cat", "owl", "hen"], 5)
    assert translator.attention_maps(lines, most=1)[1] == 5


def test_arguments_as_people_pass_them(reversal_run):
    alone = Translator.load(reversal_run, members="gru")
    assert alone.members == ["gru"]
    found = alone.translations(np.array(["cat dog", None, float("nan")], object), beam=np.int64(2))
    assert [each.text for each in found] == ["dog cat", "", ""]
    assert alone.evaluate(UNSEEN[:9]).bleu > 50
    with pytest.raises(UsageError, match="call translations"):
        alone.translate(["cat dog"])
    with pytest.raises(UsageError, match=r"beam is 2\.5"):
        alone.translate("cat dog", beam=2.5)


def test_a_notebook_gets_tables_and_short_reprs(translator):
    pairs = Pairs.from_rows([("<b>cat", "cat"), *UNSEEN])
    (long,) = translator.translations(["<b> " + "cat dog owl. " * 100], n_best=8)
    shown = [pairs, long, translator.evaluate(pairs.limited(5)), translator.attention("cat dog")[0]]
    assert max(len(repr(each)) for each in [translator, *shown]) < 1000
    for each, text in zip(shown, ["&lt;b&gt;cat", "&lt;b&gt;", "chrF", "dog"], strict=True):
        assert each._repr_html_().startswith("<table")
        assert text in each._repr_html_()


def test_one_line_out_for_each_line_in(reversal_run):
    text = "\ufeffcat dog\r\n\n  \nowl\tbee\u2028hen\nzebra \x1b[2J\nram crow"
    Path("in.txt").write_bytes(text.encode("utf-16-le"))
    piped = run("translate", "run", "--models", reversal_run, stdin=text)
    lines = piped.stdout.split("\n")
    assert lines[:4] + lines[5:] == ["dog cat", "", "", "hen bee owl", "crow ram", ""]
    drawn = run("translate", "run", "in.txt", "--models", reversal_run, "--n-best", 2, "--attention", "map.png")
    assert [line.split("\t")[0] for line in drawn.stdout.split("\n")] == lines
    assert len(set(drawn.stdout.split("\n")[0].split("\t"))) == 2
    assert Path("map.png").read_bytes().startswith(b"\x89PNG")


def test_a_line_is_answered_before_the_next_comes_and_without_tensorflow(reversal_run):
    command = [sys.executable, "-X", "importtime", *STOICGEN[1:], "translate", "run", "--models", reversal_run]
    with Path("log").open("w") as log:
        process = subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, stderr=log, bufsize=0)
    for source, target in [(b"cat dog\n", b"dog cat\n"), ("owl bee\xa0hen\n".encode(), b"hen bee owl\n")]:
        process.stdin.write(source)
        assert process.stdout.readline() == target
    assert process.communicate(timeout=20)[0] == b""
    assert "onnxruntime" in Path("log").read_text()
    assert "tensorflow" not in Path("log").read_text()


def test_eval_prints_the_documented_json(reversal_run):
    options = ("--pairs", tsv("test.tsv", UNSEEN), "--reverse", "--models", reversal_run, "--show", 1)
    result = json.loads(run("translate", "eval", *options, "--json").stdout)
    assert result.keys() == {"bleu", "bleu_lowercase", "chrf", "perplexity", "signature", "members", "examples"}
    assert result["members"].keys() == {"lstm", "gru"}
    assert result["examples"][0]["source"] == UNSEEN[0][1]
    assert "case:mixed" in result["signature"]


def test_mistakes_get_one_line(reversal_run):
    assert_refused(run("translate", "run"), "no translator")
    assert_refused(run("translate", "run", "--models", "bundled"), "holds character models")
    assert_refused(run("generate", "--models", reversal_run), "holds a translator")
    assert_refused(run("translate", "run", "--models", reversal_run, "--beam", 2, "--n-best", 3), "n-best <= beam")
    assert_refused(run("translate", "train", "--source", "a"), "both --source FILE and --target FILE")


def test_word_vectors_stay_frozen_or_are_tuned():
    table = np.random.default_rng(0).normal(size=(len(SOUNDS), 6)).round(3)
    Path("v.txt").write_text(
        "".join(f"{word} {' '.join(map(str, row))}\n" for word, row in zip(SOUNDS, table, strict=True))
    )
    grid = {
        "tokens": {"unit": "words"},
        "defaults": {"units": 8, "layers": 1, "attention": False, "bidirectional": False, "vectors": "missing.txt"},
        "members": [{"name": "frozen", "freeze_vectors": True}, {"name": "tuned"}],
    }
    Path("grid.yaml").write_text(yaml.safe_dump(grid))
    command = ("translate", "train", "--pairs", tsv("toy.tsv", reversals(300)), "--grid", "grid.yaml", "--epochs", 1)
    assert_refused(run(*command), "missing.txt: no such file")
    result = run(*command, "--vectors", "v.txt", "--example", "cat dog")
    assert "6d vectors for 6 of 12 source words" in result.stderr
    assert "BLEU" in result.stderr
    assert result.stdout.startswith("cat dog → ")
    folder = Folder.open(Path("models/toy"))
    cat = json.loads(folder.checked_file("source.vocabulary").read_bytes()).index("cat")
    frozen, tuned = (folder.read_weights(member)["source"][cat] for member in folder.manifest.members)
    assert frozen == pytest.approx(table[0] / np.sqrt(np.mean(table**2)), abs=2e-3)
    assert np.abs(tuned - frozen).max() > 0.01
    assert "already finished" in run(*command, "--vectors", "v.txt", "--example", "cat dog").stderr
    assert_refused(run("translate", "run", "--attention", "a.png", stdin="cat"), "no attention")


def test_built_in_grids():
    sizes = {name: len(Grid.read(name, "translation").members) for name in ("lstm", "gru", "glove")}
    assert sizes == {"lstm": 1, "gru": 1, "glove": 3}
