import json
import shutil
from pathlib import Path

import pytest

from stoicgen import Ensemble, bundled
from stoicgen.errors import ModelsError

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


def test_a_folder_holds_no_copy_of_the_corpus(pattern_run):
    assert not any(b"often purrs" in path.read_bytes() for path in pattern_run.iterdir())


def test_the_bundled_ensemble_is_within_its_size():
    assert sum(path.stat().st_size for path in bundled.MODELS.iterdir()) <= 15_000_000
