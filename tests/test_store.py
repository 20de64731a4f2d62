import json
import os
import shutil
from pathlib import Path

import numpy as np
import pytest
from conftest import pattern_text

from stoicgen import Corpus, Ensemble, Translator, bundled
from stoicgen.atomic import write_atomically
from stoicgen.errors import ModelsError
from stoicgen.store.folder import Folder
from stoicgen.store.members import load_members
from stoicgen.store.quantisation import dequantised, quantised
from stoicgen.store.runs import newest_run

DAMAGE = {
    "truncated": lambda path: path.write_bytes(path.read_bytes()[:-20]),
    "emptied": lambda path: path.write_bytes(b""),
    "flipped": lambda path: path.write_bytes(path.read_bytes()[:-30] + b"\xff" + path.read_bytes()[-29:]),
    "deleted": lambda path: path.unlink(),
}


@pytest.mark.parametrize("damage", DAMAGE)
@pytest.mark.parametrize("pattern", ["manifest.json", "*gru.safetensors", "*lexicon.json", "*pairs.npy", "*runs.npy"])
def test_a_damaged_file_is_named(pattern_run, pattern, damage):
    (path,) = shutil.copytree(pattern_run, Path("run")).glob(pattern)
    DAMAGE[damage](path)
    with pytest.raises(ModelsError, match=path.name):
        Ensemble.load("run")


@pytest.mark.parametrize(
    ("change", "message"), [({"format": 99}, "format 99.*upgrade"), ({"token": "../../x"}, "damaged .token")]
)
def test_a_newer_or_straying_manifest_is_refused(pattern_run, change, message):
    path = shutil.copytree(pattern_run, Path("run")) / "manifest.json"
    path.write_text(json.dumps(json.loads(path.read_text()) | change))
    with pytest.raises(ModelsError, match=message):
        Ensemble.load("run")


def test_an_8_bit_table_loads_as_it_is_and_is_within_half_a_level():
    folder = Folder.open(shutil.copytree(bundled.MODELS, Path("run")))
    record = folder.manifest.members[0]
    weights = dequantised(folder.read_weights(record))
    weights["contexts"][0] = 0
    folder.write_weights(record, quantised(weights))
    (member,), _ = load_members(folder, record.name)
    table, scale = member.weights["contexts"], member.weights["contexts.scale"]
    assert (table.dtype, scale.dtype, scale.shape) == (np.int8, np.float16, (record.spec.buckets, 1))
    assert folder.manifest.table_parameters(record.spec) == table.size
    assert np.all(np.abs(dequantised(member.weights)["contexts"] - weights["contexts"]) <= 0.51 * scale + 1e-5)


@pytest.mark.parametrize(
    ("old", "new", "part"),
    [("\\n ", "\\n_", "alphabet"), ('"3+word"', '"2+word"', "member gru")],
    ids=["alphabet", "spec"],
)
def test_an_edit_that_would_misread_the_weights_is_refused(pattern_run, old, new, part):
    path = shutil.copytree(pattern_run, Path("run")) / "manifest.json"
    path.write_text(path.read_text().replace(old, new))
    with pytest.raises(ModelsError, match=f"its {part} is not as it was"):
        Ensemble.load("run")


def test_code_may_edit_a_manifest(pattern_run):
    folder = Folder.open(shutil.copytree(pattern_run, Path("run")))
    folder.manifest.alphabet = folder.manifest.alphabet.replace("T", "Þ")
    del folder.manifest.members[0]
    folder.write_manifest()
    assert Folder.open(Path("run")).manifest == folder.manifest


def test_the_newest_run_that_loads_is_the_default(pattern_run):
    for age, name in enumerate(["good", "damaged", "stranger", "list"]):
        os.utime(shutil.copytree(pattern_run, Path("models", name)) / "manifest.json", (age, age))
    DAMAGE["flipped"](next(Path("models/damaged").glob("*.safetensors")))
    Path("models/stranger/manifest.json").write_text('{"name": "an extension"}')
    Path("models/list/manifest.json").write_text("[]")
    skipped = []
    assert newest_run("characters", skipped.append) == str(Path("models/good"))
    assert len(skipped) == 3


def test_a_file_that_a_reader_holds_open_is_replaced_once_it_lets_go(monkeypatch):
    """As Windows refuses it."""
    replace, refusals = Path.replace, [PermissionError(), PermissionError()]

    def reluctant(source, target):
        if refusals:
            raise refusals.pop()
        return replace(source, target)

    monkeypatch.setattr(Path, "replace", reluctant)
    write_atomically(Path("file"), b"new")
    assert (Path("file").read_bytes(), refusals) == (b"new", [])


def test_a_folder_holds_no_sentence_of_the_corpus_and_no_path(pattern_run):
    stored = b"".join(path.read_bytes() for path in pattern_run.iterdir())
    text = pattern_text()
    assert not any(text[start : start + 40].encode() in stored for start in range(0, len(text) - 40, 7))
    assert str(pattern_run.parent).encode() not in stored


def test_folders_of_format_1_give_what_they_gave(data):
    folders = data / "format-1"
    text = (folders / "novel.txt").read_text()
    assert Ensemble.load(folders / "prose").evaluate(Corpus.from_text(text).text).bits_per_char == pytest.approx(
        2.021, abs=0.002
    )
    assert Translator.load(folders / "translator").translate("I am happy.") == "Soy feliz."
    assert Ensemble.load(folders / "items").members == ["a", "b"]


def test_the_bundled_ensemble_is_within_its_size():
    sizes = [path.stat().st_size for path in bundled.MODELS.iterdir()]
    assert sum(sizes) <= 45_000_000
    assert max(sizes) <= 25_000_000
