import os
import resource
import shutil
import signal
import subprocess
import sys
from pathlib import Path

import numpy as np
import psutil
import pytest
import yaml
from conftest import SOUNDS, STOICGEN, TINY, TINY_GRID, assert_refused, pattern_text, run, wait_for

from stoicgen import Corpus, Ensemble, Grid, Settings, Trainer, Watcher, bundled
from stoicgen.errors import ModelsError
from stoicgen.store.folder import Folder
from stoicgen.training.destination import locked

CORPUS = Corpus.from_text(pattern_text())


class Notes(Watcher):
    def __init__(self):
        self.text = ""

    def note(self, message):
        self.text += message + "\n"


def train(out, corpus=CORPUS, replace=False, watcher=None, **changes):
    return Trainer(corpus, Grid.from_dict(TINY_GRID | changes)).train(out, replace=replace, watcher=watcher)


def contents(folder):
    return {path.name: path.read_bytes() for path in Path(folder).iterdir() if path.is_file()}


def members(folder):
    return {member.name: member for member in Folder.open(Path(folder)).manifest.members}


@pytest.fixture
def copy(pattern_run):
    return shutil.copytree(pattern_run, Path("run"))


def test_a_tiny_grid_learns_a_known_pattern(pattern_run):
    ensemble = Ensemble.load(pattern_run)
    for animal, sound in SOUNDS.items():
        text = ensemble.generate(f"The old {animal}", 1, settings=Settings("sample", temperature=0)).text
        assert text.startswith(f"The old {animal} often {sound} by the ")
    # The pattern's own entropy is 7.7 bits in 40 characters.
    assert 0.19 < ensemble.evaluate(pattern_text(seed=1)).bits_per_char < 0.35


def test_a_finished_run_says_so_and_a_different_one_is_refused(copy):
    before, notes = contents(copy), Notes()
    train(copy, watcher=notes)
    assert "already finished" in notes.text
    with pytest.raises(ModelsError, match=r"another corpus.*--replace"):
        train(copy, Corpus.from_text(pattern_text(seed=1)))
    with pytest.raises(ModelsError, match="other settings for gru"):
        train(copy, defaults=TINY | {"units": 16})
    with locked(copy), pytest.raises(ModelsError, match="another run"):
        train(copy)
    assert contents(copy) == before


def test_an_added_member_trains_alone_and_a_larger_budget_continues(copy):
    before = contents(copy)
    grown = [*TINY_GRID["members"], {"name": "added", "optimiser": "adam"}]
    assert train(copy, members=grown).members == ["gru", "lstm", "added"]
    assert {name for name, data in before.items() if contents(copy)[name] != data} == {"manifest.json"}
    earlier = members(copy)["gru"].standing
    train(copy, members=grown, epochs=8)
    later = members(copy)["gru"].standing
    assert later.symbols / earlier.symbols == pytest.approx(4 / 3, abs=0.01)
    assert later.history[: len(earlier.history)] == earlier.history


def test_a_replaced_run_stays_until_the_new_is_whole(copy):
    class Interrupt(Watcher):
        def progress(self, member, progress):
            raise KeyboardInterrupt

    (copy / "notes.txt").write_text("mine")
    before = contents(copy)
    other = {"members": [{"name": "new", "optimiser": "sgd"}], "epochs": 5}
    with pytest.raises(KeyboardInterrupt):
        train(copy, replace=True, watcher=Interrupt(), **other)
    assert before.items() <= contents(copy).items()
    assert not [child for child in psutil.Process().children() if "stoicgen.training.worker" in child.cmdline()]
    assert train(copy, replace=True, **other).members == ["new"]
    assert set(before) & set(contents(copy)) - {".lock"} == {"manifest.json", "notes.txt"}


def test_failed_members_are_left_out_and_the_rest_finish():
    class Killer(Notes):
        def progress(self, member, progress):
            if member.name == "victim":
                for child in psutil.Process().children():
                    if "stoicgen.training.worker" in child.cmdline():
                        child.kill()

    grid = [
        {"name": "victim", "units": 96},  # the largest goes first
        {"name": "wild", "optimiser": "sgd", "learning_rate": 1e6},
        {"name": "sound", "precision": "bfloat16"},
    ]
    notes, cores = Killer(), os.sched_getaffinity(0)
    os.sched_setaffinity(0, [min(cores)])  # so that there is one worker
    try:
        ensemble = train("run", members=grid, watcher=notes, epochs=2)
    finally:
        os.sched_setaffinity(0, cores)
    assert ensemble.members == ["sound"]
    assert ensemble.manifest.bits < 1
    assert "victim is left out: its worker was killed" in notes.text
    assert "wild is left out: diverged" in notes.text


def test_a_killed_run_resumes_to_the_very_same_weights(pattern_run):
    """So the checkpoint has the optimiser, the schedule and the random state; and one seed gives one result."""
    Path("text.txt").write_text(pattern_text())
    Path("grid.yaml").write_text(yaml.safe_dump(TINY_GRID))
    command = ["train", "--corpus", "text.txt", "--grid", "grid.yaml"]
    eager = "from stoicgen.training import sitting; sitting.CHECKPOINT_SECONDS = 0; import stoicgen.__main__"
    process = psutil.Popen([sys.executable, "-c", eager, *command], stderr=subprocess.DEVNULL)
    folder = Path("models/text")
    wait_for(lambda: (folder / "manifest.json").exists() and members(folder)["gru"].standing.progress > 0.2)
    workers = process.children()
    process.send_signal(signal.SIGKILL)
    process.wait()
    wait_for(lambda: all(not each.is_running() or each.status() == "zombie" for each in workers), 10)
    assert workers
    assert members(folder)["gru"].status == "unfinished"

    result = run(*command, "--tensorboard")
    assert "resuming" in result.stderr
    assert "Ranking" in result.stderr
    assert "tensorflow" not in result.stderr.lower()
    assert result.stdout.strip()
    assert list(folder.glob("tensorboard/gru/events*"))
    resumed, whole = Folder.open(folder), Folder.open(pattern_run)
    for member in whole.manifest.members:
        for name, weight in whole.read_weights(member).items():
            assert np.array_equal(resumed.read_weights(member)[name], weight), name
    assert "using models/text" in run("generate", "-n", 1).stderr


def test_a_full_disk_loses_nothing(copy):
    Path("text.txt").write_text(pattern_text())
    Path("grid.yaml").write_text(yaml.safe_dump(TINY_GRID))
    before = Ensemble.load(copy).evaluate("The old cat often purrs.")
    result = subprocess.run(
        [*STOICGEN, "train", "--corpus", "text.txt", "--grid", "grid.yaml", "--out", copy, "--epochs", "8"],
        preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (15_000, 15_000)),
        capture_output=True,
        text=True,
    )
    assert_refused(result, "can't write", "resumes", code=1)
    assert Ensemble.load(copy).evaluate("The old cat often purrs.") == before
    assert not list(copy.glob(".*.partial"))


def test_a_small_english_text_fine_tunes_and_learns_new_characters(stoics):
    before, notes = contents(bundled.MODELS), Notes()
    text = bundled.EXAMPLE.read_text().replace(". ", " ☙. ")
    tuned = Trainer(Corpus.from_text(text[:4200]), epochs=4).train(watcher=notes)
    assert "fine-tuning the bundled ensemble" in notes.text
    assert tuned.manifest.alphabet == stoics.manifest.alphabet + "☙"
    assert (
        tuned.evaluate(text[4200:]).bits_per_char < stoics.evaluate(text[4200:].replace(" ☙", "")).bits_per_char + 0.15
    )
    assert contents(bundled.MODELS) == before
    with pytest.raises(ModelsError, match="starts from"):
        Trainer(CORPUS, start_from=tuned.path).train(tuned.path, replace=True)


def test_train_with_no_corpus_names_the_example_and_scrape():
    assert_refused(run("train"), "stoicgen scrape", "example.txt")
