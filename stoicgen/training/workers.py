"""The parent's side of its worker processes."""

import os
import pickle
import subprocess
import sys
import tempfile
import threading
from collections.abc import Callable
from contextlib import suppress
from queue import SimpleQueue

from stoicgen.training.jobs import Event, Failed


class Worker:
    """A `python -m` process: unlike multiprocessing's, it never runs the user's script again."""

    def __init__(self, deliver: Callable[[Event], None], threads: int, may_use_gpu: bool) -> None:
        self._deliver = deliver
        self._outbox: SimpleQueue[object] = SimpleQueue()
        self._log = tempfile.TemporaryFile()  # noqa: SIM115 - it lives as long as the process
        self._process = subprocess.Popen(
            [sys.executable, "-P", "-m", "stoicgen.training.worker"],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=self._log,
            env=_environment(threads, may_use_gpu),
            start_new_session=True,  # Ctrl-C is for the parent to handle
        )
        for task in (self._write, self._read):
            threading.Thread(target=task, daemon=True).start()

    @property
    def is_alive(self) -> bool:
        return self._process.poll() is None

    def send(self, message: object) -> None:
        """First the dataset, and then jobs."""
        self._outbox.put(message)

    def close(self) -> None:
        self._process.kill()
        self._process.wait()

    def _write(self) -> None:
        assert self._process.stdin
        with suppress(OSError), self._process.stdin as stream:  # the reader reports a dead worker
            while (message := self._outbox.get()) is not None:
                pickle.dump(message, stream, pickle.HIGHEST_PROTOCOL)
                stream.flush()

    def _read(self) -> None:
        assert self._process.stdout
        with suppress(EOFError, pickle.UnpicklingError), self._process.stdout as stream:
            while True:
                self._deliver(pickle.load(stream))
        code = self._process.wait()
        self._outbox.put(None)
        with self._log:
            self._log.seek(0)
            last_words = self._log.read().decode(errors="replace").strip().rpartition("\n")[2][:200]
        cause = "was killed, perhaps for want of memory" if code == -9 else f"ended with code {code}: {last_words}"
        self._deliver(Failed(f"its worker {cause}"))


def _environment(threads: int, may_use_gpu: bool) -> dict[str, str]:
    return os.environ | {
        "KERAS_BACKEND": "tensorflow",
        "TF_CPP_MIN_LOG_LEVEL": "3",
        "TF_ENABLE_ONEDNN_OPTS": "1",  # a third faster, and not on by default for every processor
        "TF_FORCE_GPU_ALLOW_GROWTH": "true",
        "TF_NUM_INTEROP_THREADS": "1",
        "TF_NUM_INTRAOP_THREADS": str(threads),
        "OMP_NUM_THREADS": str(threads),
        "OPENBLAS_NUM_THREADS": "1",
        **({} if may_use_gpu else {"CUDA_VISIBLE_DEVICES": "-1"}),
    }
