"""The command on a real Dask scheduler and workers, all on loopback. The train step is a fake."""

import json
import os
import socket
import subprocess
import sys
from itertools import takewhile
from pathlib import Path

import psutil
import pytest
from conftest import TINY, wait_for
from runs import CORPUS, FAKE_SET_UP, FAKE_WORKER, are_gone, assert_same_weights, members, train, train_command

from stoicgen import Trainer, UsageError
from stoicgen.training.backends import dask, local, process

LOOPBACK = ["--host", "127.0.0.1", "--dashboard-address", "127.0.0.1:0", "--no-dashboard"]


class Cluster:
    """Each process has a folder of its own, and shares no file."""

    def __init__(self, folder):
        self.folder, self.started = folder, []
        record = folder / "scheduler.json"
        self.start("scheduler", "--port", 0, "--scheduler-file", record)
        self.address = json.loads(wait_for(lambda: record.exists() and record.read_text()))["address"]

    def start(self, *arguments):
        folder = self.folder / f"machine{len(self.started)}"
        folder.mkdir()
        command = [sys.executable, "-m", "dask", *map(str, arguments), *LOOPBACK]
        environment = os.environ | {"FAKE_STEP_SECONDS": "0.02"}
        self.started.append(psutil.Popen(command, cwd=folder, env=environment, stderr=subprocess.PIPE, text=True))
        return self.started[-1]

    def add_worker(self):
        options = ["--nthreads", 1, "--no-nanny", "--memory-limit", "2GB", "--preload", FAKE_SET_UP]
        worker = self.start("worker", self.address, *options)
        assert any("Registered to" in line for line in worker.stderr)
        return worker


@pytest.fixture(scope="module")
def cluster(tmp_path_factory):
    cluster = Cluster(tmp_path_factory.mktemp("cluster"))
    cluster.workers = [cluster.add_worker(), cluster.add_worker()]
    yield cluster
    for each in cluster.started:
        if each.poll() is None:
            each.kill()
        each.communicate()


def has_checkpoints(count):
    return Path("run/manifest.json").exists() and sum(m.standing.symbols > 0 for m in members("run").values()) >= count


def test_a_worker_is_killed_and_another_joins_and_the_weights_are_the_very_same(cluster, monkeypatch):
    grid = {"members": [{"learning_rate": [0.01, 0.02, 0.03]}], "epochs": 8}
    command = train_command("--out", "run", "--cluster", cluster.address, slice_seconds=0.5, **grid)
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.PIPE, text=True) as parent:
        wait_for(lambda: has_checkpoints(2))
        trainers = [child for worker in cluster.workers for child in worker.children()]
        cluster.workers.pop(0).kill()
        cluster.workers.append(cluster.add_worker())
        trainers += wait_for(cluster.workers[-1].children)
        _, notes = parent.communicate()
    assert parent.returncode == 0, notes
    assert "is gone; what it was training resumes on another worker" in notes
    assert "has joined" in notes
    assert len(trainers) == 3
    wait_for(lambda: are_gone(trainers), 10)
    assert not list(cluster.folder.glob("machine*/*"))
    assert all(any(point.sample for point in member.standing.history) for member in members("run").values())
    monkeypatch.setattr(process, "COMMAND", FAKE_WORKER)
    assert_same_weights("run", train("local", **grid).path)


def test_dask_retries_a_killed_training_process_and_none_outlives_a_killed_command(cluster):
    command = train_command("--out", "run", "--cluster", cluster.address, slice_seconds=600, members=[{}], epochs=900)

    def trainers():
        return [child for worker in cluster.workers for child in worker.children() if not are_gone([child])]

    with subprocess.Popen(command, stderr=subprocess.DEVNULL) as parent:
        (first,) = wait_for(trainers)
        first.kill()
        (second,) = wait_for(lambda: [each for each in trainers() if each != first])
        parent.kill()
    wait_for(lambda: are_gone([second]), 20)


def test_a_run_outlasts_all_its_workers_and_the_data_that_they_held(cluster):
    command = train_command("--out", "run", "--cluster", cluster.address, slice_seconds=0.5, members=[{}], epochs=4)
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.PIPE, text=True) as parent:
        wait_for(lambda: has_checkpoints(1))
        while cluster.workers:
            cluster.workers.pop().kill()
        before = list(takewhile(lambda line: "waiting for a Dask worker" not in line, parent.stderr))
        cluster.workers.append(cluster.add_worker())
        assert parent.poll() is None, "".join(before)
        _, notes = parent.communicate()
    assert parent.returncode == 0, notes
    assert members("run")["lstm"].status == "finished"


def test_a_member_is_judged_by_the_memory_of_the_workers(cluster, monkeypatch):
    monkeypatch.setattr(local, "free_memory", lambda: 10**12)
    grid = {"members": [TINY | {"units": 512, "batch": 256, "window": 256}]}
    with pytest.raises(UsageError, match=r"a worker has at most 2\.0 GB"):
        Trainer(CORPUS, grid, cluster=cluster.address).train()


def test_no_scheduler_gets_a_message(monkeypatch):
    monkeypatch.setattr(dask, "CONNECT_SECONDS", 0.3)
    with socket.socket() as silent:
        silent.bind(("127.0.0.1", 0))
        with pytest.raises(UsageError, match="no Dask scheduler answers"):
            Trainer(CORPUS, cluster=f"tcp://127.0.0.1:{silent.getsockname()[1]}").train()
