import json
import shutil
from pathlib import Path

import numpy as np
import pytest

from stoicgen import Ensemble, bundled
from stoicgen.errors import ModelsError
from stoicgen.store.folder import Folder
from stoicgen.store.quantisation import dequantised, quantised
from stoicgen.store.team import load_team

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
    (member,), _ = load_team(folder, record.name)
    table, scale = member.weights["contexts"], member.weights["contexts.scale"]
    assert (table.dtype, scale.dtype, scale.shape) == (np.int8, np.float16, (record.spec.buckets, 1))
    assert folder.manifest.table_parameters(record.spec) == table.size
    assert np.all(np.abs(dequantised(member.weights)["contexts"] - weights["contexts"]) <= 0.51 * scale + 1e-5)


def test_a_folder_holds_no_copy_of_the_corpus(pattern_run):
    assert not any(b"often purrs" in path.read_bytes() for path in pattern_run.iterdir())


def test_the_bundled_ensemble_is_within_its_size():
    assert sum(path.stat().st_size for path in bundled.MODELS.iterdir()) <= 15_000_000
