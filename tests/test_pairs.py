"""Sentence pairs, tokens and word vectors, as people really have them."""

import csv
import gzip
import io
import zipfile
from pathlib import Path

import numpy as np
import pytest
from conftest import reversals
from hypothesis import given
from hypothesis import strategies as st

from stoicgen import Grid, Pairs, Trainer
from stoicgen.errors import CorpusError, GridError, UsageError
from stoicgen.store.specs import Tokens
from stoicgen.text.words import fold
from stoicgen.training.translators.dataset import Encoded, Sentences, source_key, split_pairs
from stoicgen.translation.tokenisers import END, UNKNOWN, Tokeniser, learn_tokeniser
from stoicgen.translation.vectors import fingerprint, read_vectors
from stoicgen.translation.words import join_words, split_words, without_accents

ROWS = (
    ("Oil the hinge.", "Huile la charnière."),
    ('"Is it dry?" he said.', "« C'est sec ? » dit-il."),
    ("Slowly, slowly.", "Doucement, très doucement."),
    ("The kettle is cold.", "La bouilloire est déjà froide."),
)
TSV = "".join(f"{source}\t{target}\n" for source, target in ROWS)


def quoted(delimiter):
    return "".join(delimiter.join('"' + cell.replace('"', '""') + '"' for cell in row) + "\r\n" for row in ROWS)


def written(name, text, encoding="utf-8"):
    Path(name).write_bytes(text.encode(encoding))
    return name


@pytest.mark.parametrize(
    ("name", "text", "encoding"),
    [
        ("a.txt", TSV, "utf-8"),
        ("a.tsv", TSV.replace("\n", "\r\n").rstrip(), "utf-8-sig"),
        ("a.tsv", TSV.replace("\n", "\r"), "utf-16"),
        ("a.tsv", "English\tFrench\n\n" + TSV.replace("è", "e\u0300").replace(" ?", "\u202f?"), "utf-8"),
        ("a.txt", TSV.replace("\n", "\tCC-BY 2.0 (France) Attribution: tatoeba.org #1\n"), "utf-8"),
        ("a.tsv", "".join(f"{n}\t{a}\t{n + 9}\t{b}\n" for n, (a, b) in enumerate(ROWS)), "utf-8"),
        ("a.tsv", "target\tsource\n" + "".join(f"{b}\t{a}\n" for a, b in ROWS), "utf-8"),
        ("a.tsv", TSV.replace("Oil the", "Oil\u2028the").replace("kettle is", "kettle\x85\ris"), "utf-8"),
        ("a.tsv", quoted("\t"), "utf-8"),
        ("a.tsv", quoted("\t").replace("Oil the hinge", "Oil\tthe\nhinge"), "utf-8"),
        ("a.csv", quoted(","), "windows-1252"),
        ("a.csv", "My phrase book\nen;fr\n" + quoted(";"), "utf-8"),
    ],
)
def test_the_same_pairs_however_they_were_saved(name, text, encoding):
    assert Pairs.read(written(name, text, encoding)).rows == ROWS


@pytest.mark.parametrize("slash", "/\\")
def test_archives_work_as_they_come(slash):
    Path("a.tsv.gz").write_bytes(gzip.compress(TSV.encode()))
    with zipfile.ZipFile("a.zip", "w") as archive:
        archive.writestr(f"fra{slash}_about.txt", "Who made this.")
        archive.writestr(f"fra{slash}fra.txt", TSV)
    assert Pairs.read("a.tsv.gz").rows == Pairs.read("a.zip").rows == ROWS


def test_skipped_pairs_are_counted():
    pairs = Pairs.read(written("a.tsv", TSV + "@@\tRien.\nAlone.\nA\tB\tC\n")).reversed().limited(1, 3)
    assert pairs.rows == (ROWS[0][::-1],)
    assert [note.split("skipped ")[1][:14] for note in pairs.notes] == [
        "2 pair(s) with",
        "1 pair(s) with",
        "2 pair(s) over",
        "1 pair(s) afte",
    ]


def dict_reader(header):
    return csv.DictReader(io.StringIO(f"{header}\n{quoted(',')}"))


@pytest.mark.parametrize(
    "rows",
    [
        dict_reader("left,right"),
        csv.reader(io.StringIO(f"English,French\n\n{quoted(',')}")),
        [{"id": number, "target": b, "source": a} for number, (a, b) in enumerate(ROWS)],
        dict(ROWS),
        {"en": [a for a, _ in ROWS], "fr": [b for _, b in ROWS]},
        np.array(ROWS),
        [*ROWS, ("Alone.", None), (float("nan"), "Seul."), ("Short.",), ("Too", "many", "cells")],
    ],
)
def test_rows_as_programs_hold_them(rows):
    assert Pairs.from_rows(rows).rows == ROWS


def test_columns_and_paths_as_people_pass_them():
    expected = Pairs.from_rows(ROWS).reversed().rows
    assert Pairs.from_rows(dict_reader("left,right"), columns=["right", "left"]).rows == expected
    for columns in ("2,1", [2, 1], np.array([2, 1])):
        assert Pairs.read(written("a.tsv", TSV), columns=columns).rows == expected
    assert Pairs.read(["a.tsv", Path("a.tsv")]).limited(np.int64(5)).rows == (*ROWS, ROWS[0])
    sides = [[written("a.en", "One."), written("b.en", "Two.")], [written("a.fr", "Un."), written("b.fr", "Deux.")]]
    assert Pairs.read_aligned(*sides).rows == (("One.", "Un."), ("Two.", "Deux."))


@pytest.mark.parametrize(
    ("rows", "message"),
    [
        (["en", "de"], "a row of pairs is 'en'"),
        ([("One.", "Un.", "Eins.")], "choose two with columns"),
        ([{"translation": {"en": "One.", "fr": "Un."}}], '"translation"; choose two'),
        ([(["One."], "Un.")], "expected a sentence"),
        ({"en": ["One."], "fr": []}, "differ in length"),
    ],
)
def test_rows_that_hold_no_pairs_are_explained(rows, message):
    with pytest.raises(UsageError, match=message):
        Pairs.from_rows(rows)


def test_three_languages_need_a_choice():
    written("a.tsv", "".join(f"{a}\t{a.upper()}\t{b}\n" for a, b in ROWS))
    with pytest.raises(CorpusError, match=r"3 columns.*--columns"):
        Pairs.read("a.tsv")
    assert Pairs.read("a.tsv", columns=["1", "3"]).rows == ROWS


def test_only_real_line_ends_end_a_line_of_aligned_files():
    written("a.en", "One\ttwo.\n\nThree\u2028four.\x0c\nFive.\n\n")
    written("a.fr", "Un deux.\r\n\r\nTrois quatre.\r\nCinq.")
    assert Pairs.read_aligned("a.en", "a.fr").rows[1:] == (("Three four.", "Trois quatre."), ("Five.", "Cinq."))
    with pytest.raises(CorpusError, match=r"a\.en has 4 lines and b\.fr has 2"):
        Pairs.read_aligned("a.en", written("b.fr", "Un.\nDeux.\n"))


def test_no_source_leaks_from_validation_or_examples():
    rows = [(source, target) for plain, target in reversals(400) for source in (plain, f"¡{plain.upper()}!")]
    training, validation = split_pairs(rows, None, [rows[0][0].replace("o", "ó")])
    held = {source_key(source) for source, _ in [*validation, rows[0]]}
    assert 10 < len(validation) < 30
    assert set(training) == {row for row in rows if source_key(row[0]) not in held}
    assert split_pairs(rows, rows[2:3], [])[0][:3] == [*rows[:2], rows[4]]


def test_batches_hold_each_pair_once_and_are_of_like_length():
    sentences = Sentences.of([[5] * length for length in np.random.default_rng(0).integers(1, 40, 2000)])
    batches = Encoded(sentences, sentences).batches(50, np.random.default_rng(0))
    assert sorted(np.concatenate(batches)) == list(range(2000))
    assert sum(sentences.padded(rows).size for rows in batches) < 1.1 * len(sentences.tokens)


@given(st.text(st.sampled_from("ab n't’.,-¿É山_1") | st.characters(exclude_characters="￭"), max_size=30))
def test_words_join_up_again(text):
    assert join_words(split_words(text, with_glue=True)) == " ".join(fold(text).split())


def test_words_are_split_as_glove_has_them():
    assert split_words("Don't, it’s Tom's!", False) == ["do", "n't", ",", "it", "'s", "tom", "'s", "!"]
    assert without_accents("¿Todavía están ♥ aquí?") == "¿Todavia estan aqui?"


@pytest.mark.parametrize("unit", ["subwords", "characters", "words"])
def test_tokens_round_trip_and_strangers_are_unknown(unit):
    targets = [target for _, target in ROWS]
    learned = learn_tokeniser(targets, Tokens(unit=unit), "target")
    stored = Tokeniser(Tokens(unit=unit), "target", learned.model)
    assert list(map(stored.decode, learned.encode(targets))) == [t.lower() if unit == "words" else t for t in targets]
    assert stored.encode(["☃"])[0][-2:] == [UNKNOWN, END]


def test_a_minimum_count_and_a_maximum_vocabulary():
    text = ["a a a b b c d d d d e e e f f f g g g h h h"]
    assert "c" not in learn_tokeniser(text, Tokens(unit="words", min_count=2), "source").names
    assert learn_tokeniser(text, Tokens(unit="words", vocabulary=10), "source").names[4:] == list("daefgh")


@pytest.mark.parametrize("header", ["", "4 3\r\n"])
def test_word_vectors_with_a_header_and_tokens_that_hold_spaces(header):
    text = header + "new york 9 9 9\nThe 1 2 3 \nthe 4 5e-1 -6\nnew 7 8 9\nCafé 1 1 1\n"
    with zipfile.ZipFile("v.zip", "w") as archive:
        archive.writestr("wide.txt", "the" + " 1" * 90)
        archive.writestr("narrow.txt", text)
    for path in (written("v.txt", text, "utf-8-sig"), "v.zip"):
        vectors = read_vectors(path, ["the", "new", "café", "owl"])
        assert vectors.table.tolist() == [[4, 0.5, -6], [7, 8, 9], [1, 1, 1], [0, 0, 0]]
    assert read_vectors("v.zip/wide.txt", ["the"]).table.shape == (1, 90)
    with pytest.raises(CorpusError, match="line 3 is not a word and 3 numbers"):
        read_vectors(written("cut.txt", "a 1 2 3\nb 1 2 3\nthe 1 2"), ["the"])


@pytest.mark.parametrize("filler", [0, 20_000])
@pytest.mark.parametrize("bad", [b"caf\xc3 7 7\n", b"owl 7 \xff7\n"])
def test_a_bad_byte_costs_only_its_own_vector(bad, filler):
    Path("v.txt").write_bytes(b"the 1 2\n" + (b"x" * 60 + b" 0 0\n") * filler + bad + "été 3 4\n".encode())
    assert read_vectors("v.txt", ["the", "été", "owl"]).table.tolist() == [[1, 2], [3, 4], [0, 0]]


@pytest.mark.parametrize("encoding", ["utf-16", "latin-1"])
def test_word_vectors_in_another_encoding(encoding):
    text = "été 3 4\ndéjà 1 1\nfenêtre 1 2\nélève 2 2\ntrès 2 1\n"
    assert read_vectors(written("v.txt", text, encoding), ["été"]).table.tolist() == [[3, 4]]


def test_a_fingerprint_follows_the_content_alone():
    text = "the 1 2 3\nowl 4 5 6\n"
    Path("v.txt.gz").write_bytes(gzip.compress(text.encode()))
    with zipfile.ZipFile("v.zip", "w") as archive:
        archive.writestr("v.txt", text)
    assert fingerprint(written("v.txt", text)) == fingerprint("v.txt.gz") == fingerprint("v.zip/v.txt")
    assert fingerprint(written("v.txt", text.replace("5", "7"))) != fingerprint("v.zip")


def test_real_files(data):
    assert len(Pairs.read(data / "tatoeba/spa-eng.zip")) == 118_964
    assert Pairs.read(data / "tatoeba/vie-first-2000.txt").rows[0][0] == "Run!"
    assert read_vectors(str(data / "glove/glove.6B.300d.subset.txt"), ["the"]).table.shape == (1, 300)


@pytest.mark.parametrize(
    ("fields", "message"),
    [
        ({"tokens": {"unit": "word"}}, 'tokens.unit is "word"'),
        ({"members": [{"window": 3}]}, "window is a setting of character models"),
        ({"members": [{"units": 9}]}, "multiple of its 2 directions"),
    ],
)
def test_a_grid_mistake_is_reported_before_training(fields, message):
    with pytest.raises(GridError, match=message):
        Trainer(Pairs.from_rows(reversals(200)), Grid.from_dict(fields, task="translation")).train()
    assert not Path("models").exists()
