"""Each kind of text, and each kind of script, from a file through to generated text."""

import random
from itertools import product
from pathlib import Path

import pytest
from conftest import TINY, TINY_GRID

from stoicgen import Corpus, Ensemble, Grid, Settings, Trainer
from stoicgen.errors import WishError


def trained(corpus, **budget):
    return Trainer(corpus, Grid.from_dict(TINY_GRID | {"defaults": TINY | {"window": 32}}), **budget).train("run")


def test_items_are_new_distinct_and_whole():
    syllables = ["".join(each) for each in product("bdklmnrt", "aeiou")]
    rng = random.Random(0)
    names = {"".join(rng.choices(syllables, k=rng.choice([2, 3]))).title() for _ in range(2500)}
    ensemble = trained(Corpus.from_text("\n".join(sorted(names))), epochs=5)
    generation = ensemble.generate(sentences=1000, random_seed=0)
    written = generation.text.split("\n")
    assert len(set(written) - names) == 1000
    assert sum(len(name) in (4, 6) for name in written) > 900
    assert "vocabulary" not in generation.rounds[0].winner.parts
    assert all(name.startswith("Ka") for name in ensemble.generate("Ka", 20).text.split("\n"))
    assert all("lo" in name.lower() for name in ensemble.generate(settings=Settings(include=["lo"])).text.split())
    with pytest.raises(WishError, match="no new item"):
        ensemble.generate("Ka", 500, settings=Settings(max_chars=3))
    # Each item is read from a blank state, so their order makes no difference.
    assert ensemble.evaluate("Kalo\nMitu\n") == ensemble.evaluate("Mitu\nKalo")


def test_verse_keeps_its_lines_and_stanzas_in_each_files_voice():
    rng = random.Random(0)
    vocabularies = {"sea": "волна ветер парус берег чайка соль якорь", "wood": "Birke Fuchs Moos Eule Pilz Käfer Farn"}
    for voice, words in vocabularies.items():
        stanzas = ["".join(" ".join(rng.sample(words.split(), 5)) + end for end in (",\n", ".\n")) for _ in range(200)]
        Path(f"{voice}.txt").write_text("\n".join(stanzas))
    ensemble = trained(Corpus.read("sea.txt", "wood.txt", voices=True))
    assert ensemble.manifest.kind == "verse"
    for voice, words in vocabularies.items():
        text = ensemble.generate(sentences=10, random_seed=0, settings=Settings(voice=voice)).text
        assert len([line for line in text.split("\n") if line]) == 10
        assert text.count(".\n\n") >= 2
        assert ",\n\n" not in text
        assert set(text.replace(",", "").replace(".", "").split()) <= set(words.split())
    assert ensemble.generate("волна ветер", 1).voice == "sea"


def test_chinese_on_a_budget_of_minutes_stops_before_it_memorises():
    rng = random.Random(0)
    words = ["".join(chr(0x4E00 + rng.randrange(900)) for _ in range(2)) for _ in range(150)]
    text = "\n\n".join("".join("".join(rng.choices(words, k=5)) + "。" for _ in range(20)) for _ in range(30))
    trained(Corpus.from_text(text), minutes=3)
    ensemble = Ensemble.load("run")
    assert {member.status for member in ensemble.manifest.members} <= {"finished", "converged"}
    for member in ensemble.manifest.members:
        assert member.bits == pytest.approx(min(p.validation_bits for p in member.standing.history), abs=1e-3)
    generation = ensemble.generate(sentences=3, random_seed=0)
    assert (generation.text.count("。"), " " in generation.text) == (3, False)
    assert "vocabulary" not in generation.rounds[0].winner.parts
