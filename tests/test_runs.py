"""How runs end, resume, grow and replace each other. The workers are real processes with a fake train step."""

import json
import random
import shutil
import subprocess
import time
from contextlib import suppress
from pathlib import Path

import psutil
import pytest
from conftest import TINY, pattern_text, reversals, wait_for
from fake_worker import CRASHES, DIVERGES, DIVERGES_AT_ONCE, LEARNS_NOTHING, OVERFITS
from runs import (
    CORPUS,
    FAKE_SET_UP,
    FAKE_WORKER,
    Notes,
    are_gone,
    assert_same_weights,
    contents,
    members,
    train,
    train_command,
)

from stoicgen import Corpus, Ensemble, Pairs, Trainer, Watcher, bundled
from stoicgen.errors import ModelsError, TrainingError
from stoicgen.store.folder import Folder
from stoicgen.training.backends import local, process
from stoicgen.training.characters import base_model, resuming, task
from stoicgen.training.destination import locked
from stoicgen.training.recorder import Recorder

ONE = [{"name": "one"}]


@pytest.fixture(autouse=True)
def fake_workers(monkeypatch):
    monkeypatch.setattr(process, "COMMAND", FAKE_WORKER)
    monkeypatch.setenv("LOKY_MAX_CPU_COUNT", "1")


@pytest.fixture
def interrupt(monkeypatch):
    """Call it, and the next run gets Ctrl-C once its first weights are saved, before any checkpoint."""
    record = Recorder.record

    def record_and_stop(self, member, event):
        record(self, member, event)
        if member.bits:
            monkeypatch.setattr(Recorder, "record", record)
            raise KeyboardInterrupt

    def arm():
        monkeypatch.setattr(Recorder, "record", record_and_stop)
        return pytest.raises(KeyboardInterrupt)

    return arm


def test_a_finished_run_says_so_and_a_different_one_is_refused():
    train("run")
    before, notes = contents("run"), Notes()
    train("run", watcher=notes)
    assert "already finished" in notes.text
    with pytest.raises(ModelsError, match=r"another corpus.*--replace"):
        train("run", Corpus.from_text(pattern_text(seed=1)))
    with pytest.raises(ModelsError, match="other settings for gru"):
        train("run", defaults=TINY | {"units": 16})
    with locked(Path("run")), pytest.raises(ModelsError, match="another run"):
        train("run")
    assert contents("run") == before


def test_an_added_member_trains_alone_and_a_larger_budget_continues():
    train("run", members=ONE)
    before, grown = contents("run"), [*ONE, {"name": "added"}]
    assert train("run", members=grown).members == ["one", "added"]
    assert {name for name, data in before.items() if contents("run")[name] != data} == {"manifest.json"}
    earlier = members("run")["one"].standing
    train("run", members=grown, epochs=8)
    later = members("run")["one"].standing
    assert later.symbols / earlier.symbols == pytest.approx(4 / 3, abs=0.01)
    assert later.history[: len(earlier.history)] == earlier.history


def test_a_stop_before_the_first_checkpoint_resumes_to_the_same_weights(interrupt):
    with interrupt():
        train("run", members=ONE)
    assert not [child for child in psutil.Process().children() if FAKE_WORKER[1] in child.cmdline()]
    assert Ensemble.load("run").members == ["one"]
    assert not list(Path("run").glob("*.checkpoint"))
    assert_same_weights(train("run", members=ONE).path, train("unbroken", members=ONE).path)


@pytest.mark.parametrize("failure", [CRASHES, DIVERGES])
def test_good_weights_stay_usable_and_protected_after_a_failure(failure):
    fragile = [{"name": "one", "random_seed": failure}]
    bits = train("run", members=fragile, epochs=2).manifest.bits
    with pytest.raises(TrainingError, match="keeps the best weights"):
        train("run", members=fragile, epochs=6)
    assert Ensemble.load("run").manifest.bits <= bits
    before = contents("run")
    with pytest.raises(ModelsError, match="--replace"):
        train("run", members=ONE)
    assert contents("run") == before


def test_the_rest_finish_without_a_failed_member_which_a_change_trains_afresh():
    grid, notes = (
        [{"name": "wild", "random_seed": DIVERGES_AT_ONCE}, {"name": "victim", "random_seed": CRASHES}],
        Notes(),
    )
    assert train("run", members=[*grid, *ONE], watcher=notes).members == ["victim", "one"]
    assert "wild is left out: diverged" in notes.text
    assert "victim stops at its best weights so far: its worker was killed" in notes.text
    assert train("run", members=[{"name": "wild"}, grid[1], *ONE]).members == ["victim", "one", "wild"]


def test_a_replaced_run_stays_until_the_new_is_whole(interrupt):
    train("run")
    Path("run/notes.txt").write_text("mine")
    before = contents("run")
    with interrupt():
        train("run", replace=True, members=ONE)
    with pytest.raises(TrainingError, match=r"the old run stays.*two is crashed"):
        train("run", replace=True, members=[*ONE, {"name": "two", "random_seed": CRASHES}])
    assert before.items() <= contents("run").items()
    assert train("run", replace=True, members=ONE).members == ["one"]
    assert set(before) & set(contents("run")) - {".lock"} == {"manifest.json", "notes.txt"}
    assert len(list(Path("run").glob("*.safetensors"))) == 1


@pytest.mark.parametrize("pattern", ["manifest.json", "*.safetensors", "*lexicon.json"])
def test_replace_mends_a_damaged_folder_as_its_message_says(pattern):
    (file,) = train("run", members=ONE).path.glob(pattern)
    file.write_text('{"name": "not ours"}')
    with pytest.raises(ModelsError, match=f"{file.name}.*--replace"):
        train("run", members=ONE)
    assert train("run", members=ONE, replace=True).members == ["one"]
    assert pattern != "manifest.json" or "not ours" in Path("run/manifest.unreadable.json").read_text()


def test_minutes_bound_a_run(monkeypatch):
    """Its steps sleep, so the time in them is known whatever the machine's load: its epochs would take an hour."""
    monkeypatch.setenv("FAKE_STEP_SECONDS", "0.05")
    (member,) = train("run", members=[{"name": "one", "most_epochs": 1500}], minutes=0.04).manifest.members
    assert (member.status, member.standing.progress) == ("finished", 1)
    assert (member.standing.history[-1].step - 1) * 0.05 <= 60 * 0.04


def test_early_stopping_ends_an_overfitting_member_long_before_its_cap():
    grid, notes = [{"name": "one", "random_seed": OVERFITS, "most_epochs": 100}], Notes()
    (member,) = train("run", members=grid, minutes=10).manifest.members
    held_out = [point.validation_bits for point in member.standing.history]
    assert member.status == "converged"
    assert member.standing.symbols < 10 * CORPUS.characters
    assert held_out.index(min(held_out)) == len(held_out) - 4
    assert member.bits == pytest.approx(min(held_out), abs=1e-4)
    train("run", members=grid, minutes=20, watcher=notes)
    assert "more time would only memorise" in notes.text


def test_the_epoch_cap_is_named_and_a_larger_budget_goes_past_it():
    notes = Notes()
    (first,) = train("run", members=ONE, minutes=10, watcher=notes).manifest.members
    assert first.status == "finished"
    assert "14 times (most_epochs), and a larger budget continues it" in notes.text
    (second,) = train("run", members=ONE, minutes=20).manifest.members
    assert second.standing.symbols / first.standing.symbols == pytest.approx(2, abs=0.01)


@pytest.mark.parametrize(("seed", "is_warned"), [(LEARNS_NOTHING, True), (0, False)])
def test_a_run_that_has_learned_next_to_nothing_says_so(seed, is_warned):
    notes = Notes()
    train("run", members=[{"random_seed": seed}], watcher=notes)
    assert ("next to nothing" in notes.text) == is_warned


def test_halving_stops_the_worst_and_keeps_their_weights(monkeypatch):
    monkeypatch.setenv("LOKY_MAX_CPU_COUNT", "2")
    grid = {"epochs": 3, "defaults": TINY, "members": [{"learning_rate": [0.00001, 0.02, 0.03]}]}
    trainer = Trainer(CORPUS, grid, halving=True)
    ensemble = trainer.train("run")
    slow, *others = ensemble.manifest.members
    assert [member.status for member in (slow, *others)] == ["stopped", "finished", "finished"]
    assert 0 < slow.standing.symbols < others[0].standing.symbols / 2
    assert ensemble.members == [member.name for member in others]
    assert Ensemble.load("run", members=slow.name).members == [slow.name]
    assert trainer.train("run").manifest == ensemble.manifest


def test_with_a_gpu_members_are_sized_for_its_one_worker(monkeypatch):
    monkeypatch.setattr(local, "usable_cores", lambda: 2)
    monkeypatch.setattr(local, "has_gpu_driver", lambda: True)
    grid = {"minutes": 1, "defaults": TINY, "members": [*ONE, {"name": "spare", "optional": True}]}
    assert Trainer(CORPUS, grid).train("cpu").members == ["one", "spare"]
    monkeypatch.setenv("FAKE_GPU", "1")
    assert Trainer(CORPUS, grid).train("gpu").members == ["one"]


def test_an_os_error_that_is_not_a_write_is_not_called_one():
    class Broken(Watcher):
        def begin(self, manifest, deadline):
            raise ConnectionError("the watcher's own")

    with pytest.raises(ConnectionError):
        train("run", watcher=Broken())


def as_format_1(folder):
    file = Path(folder, "manifest.json")
    fields = json.loads(file.read_text())
    del fields["start"], fields["settings_checksums"]
    file.write_text(json.dumps(fields | {"format": 1}))


@pytest.mark.parametrize(("out", "is_format_1"), [(None, True), ("run", False)])
def test_a_run_resumes_after_the_bundled_models_or_the_default_start_have_changed(
    out, is_format_1, interrupt, monkeypatch
):
    def bundle(name, corpus, grid):
        trainer = Trainer(corpus, {"defaults": TINY, "members": grid}, epochs=1, start_from="scratch")
        monkeypatch.setattr(bundled, "MODELS", trainer.train(name).path)

    old_text = Corpus.from_text(pattern_text(seed=1))
    bundle("old", old_text, [{"name": "a"}, {"name": "b"}])
    monkeypatch.setattr(resuming, "FORMAT_1_BUNDLE", Folder.open(bundled.MODELS).manifest.token)
    monkeypatch.setattr(task, "default_base", lambda *_: None)
    scratch = Trainer(old_text, epochs=1).train(out and "scratch")
    monkeypatch.setattr(task, "default_base", lambda *_: base_model.open_base("bundled"))
    with interrupt():
        Trainer(CORPUS, epochs=1).train(out)
    (path,) = {manifest.parent for manifest in Path().rglob("manifest.json")} - {Path("old"), scratch.path}
    begun = Folder.open(path).manifest
    for folder in (path, scratch.path) if is_format_1 else ():
        as_format_1(folder)

    bundle("new", Corpus.from_text(pattern_text().replace("o", "ø")), [{"name": "c", "units": 8}])
    shutil.rmtree("old")
    notes = Notes()
    resumed = Trainer(CORPUS, epochs=1).train(out, watcher=notes)
    assert (resumed.path, resumed.manifest.origin, resumed.manifest.alphabet) == (path, begun.origin, begun.alphabet)
    assert [(member.name, member.status) for member in resumed.manifest.members] == [
        ("a", "finished"),
        ("b", "stopped"),
    ]
    assert "b is left out: it had not begun" in notes.text
    extended = Trainer(old_text, epochs=2).train(out and "scratch")
    assert (extended.path, extended.manifest.origin, extended.members) == (scratch.path, None, scratch.members)
    assert Trainer(Corpus.from_text(pattern_text(seed=2)), epochs=1).train().members == ["c"]


@pytest.mark.parametrize("kind", ["new", "extended", "replacing"])
def test_whoever_is_killed_whenever_the_best_weights_so_far_load(kind, monkeypatch):
    grid = [{"name": "one", "learning_rate": 0.01}]
    for out in ("run", "unbroken") if kind != "new" else ():
        train(out, members=grid if kind == "extended" else ONE, epochs=2)
    train("unbroken", members=grid, epochs=12, replace=True)
    command = train_command("--out", "run", "--replace", set_up=FAKE_SET_UP, members=grid, epochs=12)
    monkeypatch.setenv("FAKE_STEP_SECONDS", "0.003")
    rng, best = random.Random(kind), {}

    def written():
        return [file.stat().st_mtime_ns for file in Path("run").glob("manifest*.json")]

    for victim in rng.sample(["parent", "worker"] * 2, 4):
        before, parent = written(), psutil.Popen(command, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL)
        for _ in range(rng.randint(1, 5)):
            wait_for(lambda: written() != before or parent.poll() is not None)  # noqa: B023
            before = written()
        time.sleep(rng.uniform(0, 0.06))
        workers = []
        with suppress(psutil.NoSuchProcess):
            workers = parent.children()
            for each in workers if victim == "worker" else [parent]:
                each.kill()
        parent.wait()
        wait_for(lambda: are_gone(workers))  # noqa: B023
        manifest = Folder.open(Path("run")).manifest
        if best or kind != "new" or manifest.usable_members:
            (member,) = Ensemble.load("run").manifest.members
            assert member.bits <= best.get(manifest.token, 99)
            best[manifest.token] = member.bits
    assert best
    monkeypatch.delenv("FAKE_STEP_SECONDS")
    assert_same_weights(train("run", members=grid, epochs=12, replace=True).path, "unbroken")


def test_a_file_of_vectors_is_known_by_its_content_and_its_place_is_not_stored():
    class Stop(Watcher):
        def begin(self, manifest, deadline):
            raise KeyboardInterrupt

    def folders_after(name, text):
        Path(name).write_text(text)
        grid = {"tokens": {"unit": "words"}, "members": [{"name": "one", "vectors": Path(name).resolve()}]}
        with pytest.raises(KeyboardInterrupt):
            Trainer(Pairs.from_rows(reversals(200)), grid).train(watcher=Stop())
        return list(Path("models").iterdir())

    assert len(folders_after("a.txt", "cat 1 2\ndog 3 4\n")) == len(folders_after("b.txt", "cat 1 2\ndog 3 4\n")) == 1
    folders = folders_after("a.txt", "cat 1 2\ndog 3 5\n")
    assert len(folders) == 2
    assert not any(Path.cwd().name in (folder / "manifest.json").read_text() for folder in folders)
