"""What the tests of training share."""

import sys
from pathlib import Path

import numpy as np
import psutil
import yaml
from conftest import TINY_GRID, pattern_text

from stoicgen import Corpus, Trainer, Watcher
from stoicgen.store.folder import Folder

CORPUS = Corpus.from_text(pattern_text())
FAKE_WORKER = [sys.executable, str(Path(__file__).with_name("fake_worker.py"))]
FAKE_SET_UP = f"from stoicgen.training.backends import process; process.COMMAND = {FAKE_WORKER!r}"


class Notes(Watcher):
    def __init__(self):
        self.text = ""

    def note(self, message):
        self.text += message + "\n"


def train(out, corpus=CORPUS, replace=False, watcher=None, **changes):
    grid = {key: value for key, value in TINY_GRID.items() if key != "epochs" or "minutes" not in changes}
    return Trainer(corpus, grid | changes).train(out, replace=replace, watcher=watcher)


def train_command(*options, set_up="", slice_seconds=0.05, **changes):
    """The command on the pattern, with frequent checkpoints."""
    Path("text.txt").write_text(pattern_text())
    Path("grid.yaml").write_text(yaml.safe_dump(TINY_GRID | changes))
    eager = f"from stoicgen.training.schedule import scheduler; scheduler.SLICE_SECONDS = {slice_seconds}"
    script = f"{set_up}\n{eager}\nimport stoicgen.__main__"
    return [sys.executable, "-c", script, "train", "--corpus", "text.txt", "--grid", "grid.yaml", *map(str, options)]


def contents(folder):
    return {path.name: path.read_bytes() for path in Path(folder).iterdir() if path.is_file()}


def members(folder):
    return {member.name: member for member in Folder.open(Path(folder)).manifest.members}


def assert_same_weights(one, other):
    one, other = Folder.open(Path(one)), Folder.open(Path(other))
    assert [member.name for member in one.manifest.members] == [member.name for member in other.manifest.members]
    for member in one.manifest.members:
        for name, weight in one.read_weights(member).items():
            assert np.array_equal(other.read_weights(member)[name], weight), name


def are_gone(processes):
    try:
        return all(not each.is_running() or each.status() == "zombie" for each in processes)
    except psutil.NoSuchProcess:
        return False
