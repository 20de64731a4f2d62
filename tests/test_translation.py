import json
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest
import yaml
from conftest import SOUNDS, STOICGEN, assert_refused, reversals, run

from stoicgen import Grid, Pairs, Translator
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
    assert min(marks.bleu for marks in result.members.values()) > 90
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
