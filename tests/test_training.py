"""Training with TensorFlow itself. Each worker takes seconds to start, so what a fake can show is in test_runs.py."""

import resource
import shutil
import subprocess
from pathlib import Path

import numpy as np
import psutil
import pytest
from conftest import SOUNDS, assert_refused, pattern_text, run, wait_for
from runs import CORPUS, FAKE_SET_UP, Notes, are_gone, assert_same_weights, contents, members, train, train_command
from tensorboard.compat.proto.event_pb2 import Event

from stoicgen import Corpus, Ensemble, Trainer, bundled
from stoicgen.errors import ModelsError
from stoicgen.store.folder import Folder
from stoicgen.store.members import Member
from stoicgen.store.quantisation import quantised
from stoicgen.store.specs import CharacterSpec
from stoicgen.store.statistics_files import read_statistics
from stoicgen.text.alphabet import Alphabet
from stoicgen.training.characters.sample import sample


@pytest.fixture
def one_worker(monkeypatch):
    monkeypatch.setenv("LOKY_MAX_CPU_COUNT", "1")


def last_logged(file):
    """Each record is its length, a checksum, an event and another checksum."""
    data = file.read_bytes()
    while data:
        end = 12 + int.from_bytes(data[:8], "little")
        event, data = data[12:end], data[end + 4 :]
    return Event.FromString(event)


def test_a_tiny_grid_learns_a_known_pattern(pattern_run):
    """By the models' probabilities: generation also weighs novelty, and every right sentence is a copy."""
    ensemble = Ensemble.load(pattern_run)
    for animal, sound in SOUNDS.items():
        texts = {each: f"The old {animal} often {each} by" for each in SOUNDS.values()}
        bits = {each: ensemble.evaluate(text).bits_per_char * len(text) for each, text in texts.items()}
        assert bits.pop(sound) + 1 < min(bits.values()), animal
    # The pattern's own entropy is 7.7 bits in 40 characters.
    assert 0.19 < ensemble.evaluate(pattern_text(seed=1)).bits_per_char < 0.35


def test_the_history_shows_babble_turn_into_words(pattern_run):
    known = set(pattern_text().split())
    for member in members(pattern_run).values():
        history = member.standing.history
        shares = [np.mean([word in known for word in point.sample.split()]) for point in history if point.sample]
        assert shares[0] < 0.4 < 0.6 <= shares[-1]
        assert min(history, key=lambda point: point.validation_bits).sample


def test_a_sample_names_no_item_of_the_list():
    spec, alphabet = CharacterSpec(units=4, contexts="none"), Alphabet().extended(["ab"])
    weights = {name: np.zeros(shape, np.float16) for name, shape in spec.shapes(len(alphabet), 0).items()}

    def written(text):
        return sample(Member("uniform", spec, weights), alphabet, Corpus.from_text(text, "items")).split(", ")

    first, *others = dict.fromkeys(written("c\nd"))
    assert list(dict.fromkeys(written(f"{first}\nd"))) == others != []


def test_a_killed_run_resumes_to_the_very_same_weights(pattern_run, one_worker):
    """So the checkpoint has the optimiser, the schedule and the random state; and one seed gives one result."""
    process, folder = psutil.Popen(train_command(), stderr=subprocess.DEVNULL), Path("models/text")
    wait_for(
        lambda: (folder / "manifest.json").exists() and max(m.standing.progress for m in members(folder).values()) > 0.2
    )
    workers = process.children()
    process.kill()
    process.wait()
    wait_for(lambda: are_gone(workers), 10)
    assert workers
    assert {member.status for member in members(folder).values()} == {"unfinished"}

    result = subprocess.run(train_command("--tensorboard", slice_seconds=16), capture_output=True, text=True)
    assert "resuming" in result.stderr
    assert "Ranking" in result.stderr
    assert "tensorflow" not in result.stderr.lower()
    last = members(folder)["gru"].standing.history[-1]
    assert (
        f"gru: {min(members(folder)['gru'].standing.history, key=lambda point: point.validation_bits).sample}"
        in result.stderr
    )
    assert result.stdout.strip()
    (log,) = folder.glob("tensorboard/gru/events*")
    logged = last_logged(log)
    assert (logged.step, logged.summary.value[1].simple_value) == (last.step, pytest.approx(last.validation_bits))
    assert_same_weights(folder, pattern_run)
    assert "using models/text" in run("generate", "-n", 1).stderr


def test_a_plain_rnn_learns_in_the_other_precision_and_a_diverging_member_is_left_out(one_worker):
    notes = Notes()
    grid = [{"cell": "rnn", "precision": "float32"}, {"name": "wild", "optimiser": "sgd", "learning_rate": 1e6}]
    ensemble = train("run", members=grid, watcher=notes, epochs=2)
    assert ensemble.members == ["rnn"]
    assert ensemble.evaluate(pattern_text(20, seed=1)).bits_per_char < 1
    assert "wild is left out: diverged" in notes.text


def test_a_full_disk_loses_nothing(pattern_run):
    copy = shutil.copytree(pattern_run, Path("run"))
    for checkpoint in copy.glob("*.checkpoint"):  # which a fake worker can't read
        checkpoint.unlink()
    before = Ensemble.load(copy).evaluate("The old cat often purrs.")
    result = subprocess.run(
        train_command("--out", copy, "--epochs", 8, set_up=FAKE_SET_UP),
        preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (2_000, 2_000)),
        capture_output=True,
        text=True,
    )
    assert_refused(result, "can't write", "resumes", code=1)
    assert Ensemble.load(copy).evaluate("The old cat often purrs.") == before
    assert not list(copy.glob(".*.partial"))


def test_a_small_english_text_fine_tunes_from_8_bits_and_learns_new_characters(one_worker, monkeypatch):
    base = Folder.open(shutil.copytree(bundled.MODELS, Path("bundle")))
    base.manifest.members = [member] = base.manifest.best_first[:1]
    base.write_weights(member, quantised(base.read_weights(member)))
    base.write_manifest()
    monkeypatch.setattr(bundled, "MODELS", base.path)
    before, notes = contents(base.path), Notes()
    text = bundled.EXAMPLE.read_text().replace(". ", " ☙. ")
    tuned = Trainer(Corpus.from_text(text[:4200]), epochs=4).train(watcher=notes)
    assert "fine-tuning the bundled ensemble" in notes.text
    assert tuned.manifest.alphabet == base.manifest.alphabet + "☙"
    lexicon = read_statistics(Folder.open(tuned.path)).lexicon
    assert "window" in lexicon
    assert "window" not in text
    untuned = Ensemble.load(base.path).evaluate(text[4200:].replace(" ☙", ""))
    assert tuned.evaluate(text[4200:]).bits_per_char < untuned.bits_per_char + 0.2
    assert contents(base.path) == before
    with pytest.raises(ModelsError, match="starts from"):
        Trainer(CORPUS, start_from=tuned.path).train(tuned.path, replace=True)


def test_a_run_of_format_1_goes_on_from_its_checkpoints(data, one_worker):
    """Were a checkpoint's arrays put in other variables, or ignored, this could not stay so near its best."""
    source, path = data / "format-1", Path("run")
    shutil.copytree(source / "prose", path, copy_function=shutil.copyfile).chmod(0o755)
    before = members(path)
    Trainer(Corpus.read(source / "novel.txt"), source / "grid.yaml", epochs=4.2).train(path)
    for name, member in members(path).items():
        old, new = before[name].standing.history, member.standing.history[-1]
        assert member.standing.history[: len(old)] == old
        assert (new.step, new.validation_bits) == (440, pytest.approx(old[-1].validation_bits, abs=0.02))


def test_train_with_no_corpus_names_the_example_and_scrape():
    assert_refused(run("train"), "stoicgen scrape", "example.txt")
