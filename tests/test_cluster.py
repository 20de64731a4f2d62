"""A real Dask scheduler and two workers, all on loopback; and successive halving."""

import json
import socket
import subprocess
import sys
from pathlib import Path

import numpy as np
import psutil
import pytest
from conftest import TINY, TINY_GRID, pattern_text, wait_for

from stoicgen import Corpus, Ensemble, Grid, Trainer, UsageError, Watcher
from stoicgen.store.folder import Folder
from stoicgen.training import cluster, sitting

CORPUS = Corpus.from_text(pattern_text())
LOOPBACK = ["--host", "127.0.0.1", "--dashboard-address", "127.0.0.1:0", "--no-dashboard"]


@pytest.fixture
def dask(tmp_path):
    """The scheduler's address and the workers' processes. Each has a folder of its own, and shares no file."""
    started = []

    def start(*arguments):
        folder = tmp_path / f"machine{len(started)}"
        folder.mkdir()
        command = [sys.executable, "-m", "dask", *map(str, arguments), *LOOPBACK]
        started.append(psutil.Popen(command, cwd=folder, stderr=subprocess.PIPE, text=True))

    try:
        record = tmp_path / "scheduler.json"
        start("scheduler", "--port", 0, "--scheduler-file", record)
        address = json.loads(wait_for(lambda: record.exists() and record.read_text()))["address"]
        for _ in range(2):
            start("worker", address, "--nthreads", 1, "--no-nanny", "--memory-limit", "4GB")
        for worker in started[1:]:
            assert any("Registered to" in line for line in worker.stderr)
        yield address, started[1:]
    finally:
        for process in started:
            if process.poll() is None:
                process.kill()
            process.communicate()


def test_a_member_resumes_on_another_worker_to_the_very_same_weights(dask, monkeypatch):
    address, workers = dask
    grid = Grid.from_dict(TINY_GRID | {"epochs": 12})  # long enough to be killed in

    class Killer(Watcher):
        notes, trainers = "", ()

        def note(self, message):
            self.notes += message

        def progress(self, member, progress):
            if member.standing.progress > 0 and not self.trainers:
                self.trainers = [child for worker in workers for child in worker.children()]
                workers[0].kill()

    monkeypatch.setattr(sitting, "CHECKPOINT_SECONDS", 0.1)
    killer = Killer()
    Trainer(CORPUS, grid, cluster=address).train("run", watcher=killer)
    assert "resumes on another worker" in killer.notes
    assert len(killer.trainers) == 2
    wait_for(lambda: all(not each.is_running() or each.status() == "zombie" for each in killer.trainers), 10)
    assert not list(Path().glob("machine*/*"))
    remote, local = Folder.open(Path("run")), Folder.open(Trainer(CORPUS, grid).train("local").path)
    for member in local.manifest.members:
        for name, weight in local.read_weights(member).items():
            assert np.array_equal(remote.read_weights(member)[name], weight), name


def test_no_scheduler_gets_a_message(monkeypatch):
    monkeypatch.setattr(cluster, "CONNECT_SECONDS", 0.3)
    with socket.socket() as silent:
        silent.bind(("127.0.0.1", 0))
        with pytest.raises(UsageError, match="no Dask scheduler answers"):
            Trainer(CORPUS, cluster=f"tcp://127.0.0.1:{silent.getsockname()[1]}").train()


def test_halving_stops_the_worst_and_keeps_their_weights(monkeypatch):
    monkeypatch.setenv("LOKY_MAX_CPU_COUNT", "2")
    grid = {"epochs": 3, "defaults": TINY, "members": [{"learning_rate": [0.00001, 0.02, 0.03]}]}
    trainer = Trainer(CORPUS, Grid.from_dict(grid), halving=True)
    ensemble = trainer.train("run")
    slow, *others = ensemble.manifest.members
    assert [member.status for member in (slow, *others)] == ["stopped", "finished", "finished"]
    assert 0 < slow.standing.symbols < others[0].standing.symbols / 2
    assert ensemble.members == [member.name for member in others]
    assert Ensemble.load("run", members=[slow.name]).evaluate("The old cat").bits_per_char > 3
    assert trainer.train("run").manifest == ensemble.manifest
