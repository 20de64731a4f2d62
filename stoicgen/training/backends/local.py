"""Running jobs in this machine's worker processes."""

import os
import sys
import threading
from collections.abc import Callable, Iterator
from contextlib import suppress
from queue import Empty, SimpleQueue
from typing import Any

from stoicgen.machine import free_memory, has_gpu_driver, usable_cores
from stoicgen.training.backends.process import WorkerProcess
from stoicgen.training.jobs import Checkpoint, Event, Failed, Job

SMALL_WORKER_BYTES = 1_500_000_000


class LocalBackend:
    def __init__(self, members: int = 0, note: Callable[[str], None] = lambda message: None) -> None:
        """Workers for so many members start at once, so that TensorFlow loads while the data is prepared."""
        self._cores, self._memory, self._threads = usable_cores(), free_memory(), 1
        self._inbox: SimpleQueue[tuple[str, Event]] = SimpleQueue()
        self._lock, self._note = threading.Lock(), note
        count = min(members, self._cores, max(1, self._memory // SMALL_WORKER_BYTES))
        self._idle = [WorkerProcess(may_use_gpu=index == 0) for index in range(count)]  # the longest idle first
        self._busy: list[WorkerProcess] = []

    def cores(self) -> int:
        """A GPU has one worker, so its members are sized as for one core."""
        if self._idle and has_gpu_driver():
            if self._idle[0].has_gpu():
                self._cores = 1
            elif sys.platform == "linux" and "CUDA_VISIBLE_DEVICES" not in os.environ:
                self._note('TensorFlow sees no GPU; for an NVIDIA one, run: pip install "tensorflow[and-cuda]"')
        return self._cores

    def memory(self) -> int:
        return self._memory

    def slots(self, worker_bytes: int, members: int) -> int:
        slots = max(1, min(self._cores, self._memory // worker_bytes, members))
        self._threads = self._cores // slots
        with self._lock:
            while self._idle and len(self._idle) + len(self._busy) > slots:
                self._idle.pop().close()
        return slots

    def start(self, job: Job, dataset: Any) -> None:
        def deliver(events: Iterator[Event]) -> None:
            try:
                for event in events:
                    self._inbox.put((job.name, event))
            except Exception as error:  # or the run would wait for ever
                self._inbox.put((job.name, Failed(f"its worker could not be run: {error!r}")))

        threading.Thread(target=deliver, args=(self.run(job, dataset),), daemon=True).start()

    def run(self, job: Job, dataset: Any) -> Iterator[Event]:
        """Takes a worker now, and runs the job as its events are asked for."""
        with self._lock:
            for dead in [each for each in self._idle if not each.is_alive]:
                self._idle.remove(dead)
                dead.close()
            if not self._idle:
                self._idle.append(WorkerProcess(may_use_gpu=not any(each.may_use_gpu for each in self._busy)))
            worker = max(self._idle, key=lambda each: each.can_continue(job))
            self._idle.remove(worker)
            self._busy.append(worker)
        return self._events(worker, job, dataset)

    def next_event(self) -> tuple[str, Event] | None:
        with suppress(Empty):
            return self._inbox.get(timeout=1)  # Windows can't interrupt an endless wait
        return None

    def close(self, busy_too: bool = True) -> None:
        with self._lock:
            workers, self._idle = self._idle + self._busy * busy_too, []
        for worker in workers:
            worker.close()

    def _events(self, worker: WorkerProcess, job: Job, dataset: Any) -> Iterator[Event]:
        for event in worker.run(job, dataset, self._threads):
            if isinstance(event, Checkpoint | Failed):  # it must be idle before the next job is chosen
                with self._lock:
                    self._busy.remove(worker)
                    self._idle.append(worker)
            yield event
