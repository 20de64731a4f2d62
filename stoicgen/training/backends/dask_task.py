"""What runs on a Dask worker. TensorFlow stays in processes of its own, whose seeds, threads and crashes are theirs."""

import pickle
import threading
import time
from dataclasses import astuple
from typing import Any

from distributed import get_worker

from stoicgen.errors import TrainingError
from stoicgen.training.backends.local import LocalBackend
from stoicgen.training.jobs import Event, Failed, Improved, Job, Progress

IDLE_SECONDS = 30  # without a job, after which a session's processes end: its command may have been killed
EARLY_WEIGHTS = 3  # that go back beside a job's best, for their samples
_backends: dict[str, LocalBackend] = {}
_timers: dict[str, threading.Timer] = {}


def run(session: str, pickled_job: bytes, dataset: Any, due: float) -> list[Event]:
    """`due` is when the job should have started, by the scheduler's clock: a retry must not stretch the budget."""
    worker, backend = get_worker(), _backends.setdefault(session, LocalBackend())
    job: Job = pickle.loads(pickled_job)
    events: list[Event] = []
    try:
        for event in backend.run(job.after_waiting(max(0, time.time() + worker.scheduler_delay - due)), dataset):
            if worker.state.tasks[worker.get_current_task()].state == "cancelled":
                close(session)  # the command is gone, and Dask can't interrupt a task
                return []
            if isinstance(event, Progress):
                worker.log_event(session, (job.name, worker.address, astuple(event)))
            elif isinstance(event, Failed) and event.status == "crashed":
                raise TrainingError(event.problem)  # so that Dask retries it
            else:
                events = [*(events[:EARLY_WEIGHTS] if isinstance(event, Improved) else events), event]
    finally:
        _close_when_idle(session, backend)
    return events


def close(session: str) -> None:
    if backend := _backends.pop(session, None):
        backend.close()


def _close_when_idle(session: str, backend: LocalBackend) -> None:
    timer = threading.Timer(IDLE_SECONDS, backend.close, kwargs={"busy_too": False})
    if earlier := _timers.pop(session, None):
        earlier.cancel()
    timer.daemon, _timers[session] = True, timer
    timer.start()
