import os
import random
import subprocess
import sys
import time
from pathlib import Path

import pytest
from filelock import FileLock
from hypothesis import settings

from stoicgen import Corpus, Ensemble, Pairs, Trainer

settings.register_profile("quick", derandomize=True, deadline=None, max_examples=100, database=None)
settings.load_profile("quick")

ROOT = Path(__file__).parent.parent
STOICGEN = [sys.executable, "-m", "stoicgen"]
TINY = {"units": 32, "embedding": 16, "buckets": 512, "batch": 16, "window": 24, "dropout": 0.05}
# A GRU finds the pattern's long dependency all at once, after 300 to 400 steps: these settings take it well past that.
QUICK_TO_LEARN = {"batch": 8, "weight_decay": 0.05, "context_dropout": 0.1}
TINY_GRID = {"epochs": 6, "defaults": TINY, "members": [{"cell": ["gru", "lstm"], **QUICK_TO_LEARN}]}
REVERSAL_GRID = {
    "epochs": 5,
    "tokens": {"unit": "words"},
    "defaults": {"units": 32, "batch": 32, "dropout": 0, "learning_rate": 0.02},
    "members": [{"cell": "lstm"}, {"cell": "gru", "layers": 1, "final_teacher_forcing": 0.5}],
}
SOUNDS = {"cat": "purrs", "dog": "barks", "owl": "hoots", "bee": "hums", "frog": "croaks", "crow": "caws"}


def pattern_text(sentences=600, seed=0):
    """Each animal has its own sound, two words after it."""
    rng = random.Random(seed)
    kinds, places = ["old", "young", "wet", "bold", "shy"], ["barn", "pond", "gate", "hill", "road", "well", "mill"]
    lines = [
        f"The {rng.choice(kinds)} {animal} often {SOUNDS[animal]} by the {rng.choice(places)}."
        for animal in rng.choices(list(SOUNDS), k=sentences)
    ]
    return "\n\n".join(" ".join(lines[start : start + 6]) for start in range(0, sentences, 6)) + "\n"


def reversals(count, seed=0):
    """Pairs whose target is the source's words in reverse."""
    rng = random.Random(seed)
    sources = [rng.choices([*SOUNDS, "hen", "ram"], k=rng.randint(2, 6)) for _ in range(count)]
    return [(" ".join(words), " ".join(reversed(words))) for words in sources]


def run(*arguments, stdin="", env=None):
    return subprocess.run(
        [*STOICGEN, *map(str, arguments)],
        input=stdin,
        capture_output=True,
        encoding="utf-8",
        env=os.environ | {"PYTHONIOENCODING": "utf-8"} | (env or {}),
        timeout=200,
    )


def wait_for(condition, seconds=90):
    deadline = time.monotonic() + seconds
    while not (found := condition()):
        assert time.monotonic() < deadline
        time.sleep(0.02)
    return found


def assert_refused(result, *phrases, code=2):
    """One last line that explains, and no traceback."""
    assert result.returncode == code, result.stderr
    assert "Traceback" not in result.stderr
    for phrase in phrases:
        assert phrase in result.stderr.splitlines()[-1]


def pytest_make_parametrize_id(val):
    """An archive's bytes hold the time, and pytest's workers must agree on each test's name."""
    return "bytes" if isinstance(val, bytes) else None


@pytest.fixture(autouse=True)
def own_folders(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path / ".cache"))


@pytest.fixture(scope="session")
def data():
    if "STOICGEN_TEST_DATA" not in os.environ:
        pytest.skip("needs the real texts: set STOICGEN_TEST_DATA")
    return Path(os.environ["STOICGEN_TEST_DATA"])


@pytest.fixture(scope="session")
def stoics():
    return Ensemble.load()


def trained_once(tmp_path_factory, name, trainer):
    """For all of pytest's workers."""
    base = tmp_path_factory.getbasetemp()
    path = (base.parent if "PYTEST_XDIST_WORKER" in os.environ else base) / name / "run"
    with FileLock(path.parent.with_suffix(".lock")):
        if not path.exists():
            trainer.train(path)
    return path


@pytest.fixture(scope="session")
def pattern_run(tmp_path_factory):
    """A finished run on the pattern. Copy it before changing it."""
    return trained_once(tmp_path_factory, "pattern", Trainer(Corpus.from_text(pattern_text()), TINY_GRID))


@pytest.fixture(scope="session")
def reversal_run(tmp_path_factory):
    return trained_once(tmp_path_factory, "reversal", Trainer(Pairs.from_rows(reversals(3000)), REVERSAL_GRID))
