"""The guided search, with a fake guide of known tastes; and the real one, where it may be downloaded."""

import json
import os
import subprocess
import sys
from dataclasses import dataclass

import numpy as np
import pytest
from conftest import assert_refused, run
from tiny_guide import tiny_guide_folder

from stoicgen import Ensemble, Settings
from stoicgen.generation.hypothesis import Hypothesis
from stoicgen.generation.search import BeamSearch
from stoicgen.pretrained.model import LanguageModel
from stoicgen.text.words import words_of


@dataclass
class FakeNode:
    model: "FakeModel"
    log_probability: float = 0

    def next_log_probability(self, token):
        return self.model.rate(self.model.token_texts[token])

    def next_log_probabilities(self, tokens):
        return np.array([self.next_log_probability(token) for token in tokens])


class FakeModel:
    """Each word is a token, with a log-probability of its own wherever it stands."""

    name, languages = "fake", ("en",)

    def __init__(self, rate):
        self.rate, self.token_texts, self.prompts, self._numbers = rate, [], [], {}

    def tokens(self, text):
        for piece in (pieces := [f" {word}" for word in text.split()] + ["\n"] * text.endswith("\n")):
            if self._numbers.setdefault(piece, len(self._numbers)) == len(self.token_texts):
                self.token_texts.append(piece)
        return [self._numbers[piece] for piece in pieces]

    def vocabulary(self, tokens):
        return None

    def read(self, tokens, vocabulary):
        self.prompts.append("".join(self.token_texts[token] for token in tokens))
        return FakeNode(self)

    def extend(self, continuations):
        return [FakeNode(self, sum(map(node.next_log_probability, tokens))) for node, tokens in continuations]


def indifferent(piece):
    return -2 if piece.endswith((".", "?")) else -3


@pytest.fixture
def guided(monkeypatch):
    def load(rate):
        model = FakeModel(rate)
        monkeypatch.setattr(LanguageModel, "load", lambda *_: model)
        return Ensemble.load(), model

    return load


def test_the_guide_chooses_only_among_each_contestants_own_words(guided, monkeypatch):
    ensemble, _ = guided(lambda piece: -30 if piece.lower() in (" the", " of", " to") else indifferent(piece))
    proposed, propose = {}, BeamSearch.propose

    def noting(self):
        found = propose(self)
        proposed.setdefault(self.name, set()).update(each.text for each in found)
        return found

    monkeypatch.setattr(BeamSearch, "propose", noting)
    generation = ensemble.generate(sentences=2, random_seed=0, settings=Settings("quick", guide=True))
    assert not {"the", "of", "to"} & set(words_of(generation.text))
    assert generation.as_dict()["guide"] == "fake"
    for candidate in (each for round_ in generation.rounds for each in round_.candidates):
        assert candidate.text in proposed[candidate.member]
        assert 0 < candidate.parts["guide"] <= 1


def test_the_guide_reads_the_topic_and_the_text_so_far_and_constraints_hold(guided):
    ensemble, model = guided(indifferent)
    settings = Settings("quick", topic="anger", exclude=["is"], max_words=12)
    first, second = ensemble.generate("A man", 2, random_seed=0, settings=settings).rounds
    assert "On anger:" in model.prompts[-1]
    assert model.prompts[-1].endswith(first.winner.text)
    on_topic = ensemble.load_guide().prompt.topic_words("anger")
    assert "anger" in on_topic
    assert on_topic & set(words_of(first.winner.text + " " + second.winner.text))
    assert all(len(words := words_of(each.winner.text)) <= 12 and "is" not in words for each in (first, second))


@pytest.mark.parametrize(("start", "going_on", "ended"), [("So ", "So it ", "So it"), ("紅", "紅樓", "紅")])
def test_the_guide_has_a_say_in_where_a_line_ends(guided, start, going_on, ended):
    ensemble, _ = guided(lambda piece: -20 if piece == "\n" else -1)
    ensemble.manifest.kind = "verse"
    parent = Hypothesis(start, (), (), "")
    proposed = [Hypothesis(text, (), (), "", is_finished=text == ended, parent=parent) for text in (going_on, ended)]
    ensemble.load_guide().reading("").rescore([proposed], 2, lambda _: 0)
    assert proposed[1].score < proposed[0].score - 10


def test_every_contestant_finishes_though_the_guide_would_rather_go_on(guided):
    ensemble, _ = guided(lambda piece: -9 if piece.endswith((".", "?", "!")) else -3)
    (round_,) = ensemble.rounds("A man", 1, random_seed=0, settings=Settings(guide=True))
    assert len(round_.candidates) == len(ensemble.members) + 1
    assert len(words_of(round_.winner.text)) <= 15


def test_a_topic_that_the_corpus_lacks_gets_its_nearest_words(guided):
    ensemble, _ = guided(lambda piece: 0 if piece == " ship" else -9)
    assert "ship" in ensemble.load_guide().prompt.topic_words("submarines")


def test_plain_generation_imports_nothing_for_the_guide():
    script = "import sys, stoicgen; stoicgen.Ensemble.load().generate(sentences=1); print(*sys.modules)"
    loaded = subprocess.check_output([sys.executable, "-c", script], text=True).split()
    assert not [name for name in loaded if name.startswith(("stoicgen.pretrained", "huggingface", "tokenizers"))]


def test_the_commands_say_that_a_guide_had_a_part(pattern_run):
    folder = tiny_guide_folder("tiny")
    (folder / "README.md").write_text("---\nlanguage: fi\n---\n")
    result = run("generate", "-n", 1, "--effort", "quick", "--models", pattern_run, "--guide-model", folder)
    assert "guided by tiny" in result.stderr
    assert "tiny knows fi" in result.stderr
    result = run("score", "--models", pattern_run, "--guide-model", folder, "--json", stdin="The old cat purrs.")
    assert 0 < json.loads(result.stdout)[0]["parts"]["guide"] < 1
    assert_refused(run("generate", "--guide-model", "./absent"), "absent")


@pytest.mark.skipif(not os.environ.get("STOICGEN_TEST_GUIDE"), reason="downloads 270 MB: set STOICGEN_TEST_GUIDE=1")
def test_the_real_guide_keeps_to_a_topic_and_knows_sense(monkeypatch):
    monkeypatch.delenv("XDG_CACHE_HOME")
    result = run("generate", "--topic", "friendship", "--separate", "-n", 3, "--random-seed", 0, "--quiet")
    assert result.returncode == 0, result.stderr
    assert sum("friend" in line.lower() for line in result.stdout.splitlines()) >= 2
    texts = ["The sun rises in the east and sets in the west.", "The sun sleeps in the law and drinks in the west."]
    sound, absurd = Ensemble.load().score(texts, guide=True)
    assert sound.parts["guide"] > absurd.parts["guide"] + 0.2
