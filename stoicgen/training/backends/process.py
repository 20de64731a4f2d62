"""The parent's side of a worker process."""

import os
import pickle
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace
from typing import Any

from stoicgen.training.jobs import Checkpoint, Event, Failed, Improved, Job, Progress

# Unlike multiprocessing, `python -m` never runs the user's script again.
COMMAND = [sys.executable, "-P", "-m", "stoicgen.training.worker"]
ENVIRONMENT = {
    "KERAS_BACKEND": "tensorflow",
    "TF_CPP_MIN_LOG_LEVEL": "3",
    "TF_ENABLE_ONEDNN_OPTS": "1",  # a third faster, and not on by default for every processor
    "TF_FORCE_GPU_ALLOW_GROWTH": "true",
    "OMP_NUM_THREADS": "1",  # TensorFlow has threads of its own, which the first job sets
    "OPENBLAS_NUM_THREADS": "1",
}
GONE = (OSError, EOFError, ValueError, pickle.UnpicklingError)  # what a dead or closed process's pipes raise


class WorkerProcess:
    def __init__(self, may_use_gpu: bool) -> None:
        self.may_use_gpu = may_use_gpu
        self._log = tempfile.TemporaryFile()  # noqa: SIM115 - it lives as long as the process
        self._process = subprocess.Popen(
            [*COMMAND, str(os.getpid())],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=self._log,
            env=os.environ | ENVIRONMENT | ({} if may_use_gpu else {"CUDA_VISIBLE_DEVICES": "-1"}),
            start_new_session=True,  # Ctrl-C is for the parent to handle
        )
        self._has_gpu: bool | None = None
        self._has_dataset = False
        self._paused_at: tuple[str, int] | None = None

    @property
    def is_alive(self) -> bool:
        return self._process.poll() is None

    def has_gpu(self) -> bool:
        """Waits for TensorFlow to start."""
        if self._has_gpu is None:
            with suppress(*GONE):  # which its first job reports
                self._has_gpu = self._receive()
        return bool(self._has_gpu)

    def can_continue(self, job: Job) -> bool:
        """Its last job ended where this one starts, so it has the member built and compiled."""
        return self._paused_at == (job.name, job.state.symbols)

    def run(self, job: Job, dataset: Any, threads: int) -> Iterator[Event]:
        began, continues = time.monotonic(), self.can_continue(job)
        self._paused_at = None
        try:
            self.has_gpu()
            if not self._has_dataset:
                self._send((dataset, threads))
                self._has_dataset = True
            job = job.after_waiting(time.monotonic() - began)
            self._send((replace(job, checkpoint=None) if continues else job, continues))
            while isinstance(event := self._receive(), Progress | Improved):
                yield event
        except GONE:
            event = Failed(f"its worker {self._cause_of_death()}")
        if isinstance(event, Checkpoint):
            self._paused_at = (job.name, event.state.symbols)
        yield event

    def close(self) -> None:
        self._process.kill()
        self._process.wait()
        for stream in (self._process.stdin, self._process.stdout, self._log):
            with suppress(OSError):
                assert stream
                stream.close()

    def _send(self, message: object) -> None:
        assert self._process.stdin
        pickle.dump(message, self._process.stdin, pickle.HIGHEST_PROTOCOL)
        self._process.stdin.flush()

    def _receive(self) -> Any:
        assert self._process.stdout
        return pickle.load(self._process.stdout)

    def _cause_of_death(self) -> str:
        with suppress(subprocess.TimeoutExpired, ValueError):
            if (code := self._process.wait(10)) != -9:
                self._log.seek(0)
                last_line = self._log.read().decode(errors="replace").strip().rpartition("\n")[2]
                return f"ended with code {code}: {last_line[:200]}"
        self.close()
        return "was killed, perhaps for want of memory"
