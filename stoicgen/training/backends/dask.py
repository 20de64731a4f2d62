"""Running jobs as a Dask cluster's tasks. A job holds its checkpoint, so Dask may retry it on any worker."""

import pickle
import secrets
import time
from collections import Counter
from collections.abc import Callable
from contextlib import suppress
from importlib import metadata
from queue import Empty, SimpleQueue
from typing import Any

import dask.config
from distributed import Client, Future, KilledWorker
from distributed.client import FutureCancelledError

from stoicgen.errors import TrainingError, UsageError
from stoicgen.training.backends import dask_task
from stoicgen.training.jobs import Event, Failed, Job, Progress

CONNECT_SECONDS = 10
WORKER_WAIT_SECONDS = 60  # for a first worker, or for one to replace the last
REFRESH_SECONDS = 0.5  # of the list of workers
RETRIES = 2  # of a job whose training process is killed
SCATTER_TRIES = 5
UNLIMITED = 1 << 60


class DaskBackend:
    def __init__(self, address: Any, note: Callable[[str], None]) -> None:
        try:
            self._client = Client(address, timeout=CONNECT_SECONDS, set_as_default=False)
        except (OSError, ValueError, TypeError, RuntimeError) as error:
            raise UsageError(f"no Dask scheduler answers at {address} ({error}); check the address and TLS") from None
        self._address, self._note, self._session = address, note, f"stoicgen-{secrets.token_hex(4)}"
        self._inbox: SimpleQueue[tuple[str, Event] | Future] = SimpleQueue()
        self._running: dict[Future, tuple[Job, float]] = {}  # with when each was due to start
        self._places: dict[str, str] = {}  # the worker that each member last had
        self._known: dict[str, tuple[int, int]] = {}  # each worker's threads and memory
        self._rooms: Counter[str] = Counter()  # jobs that each can hold
        self._refreshed = self._clock_offset = 0.0
        self._dataset = self._scattered = None
        self._client.subscribe_topic(self._session, self._on_progress)

    def cores(self) -> int:
        return sum(threads for threads, _ in self._workers().values())

    def memory(self) -> int:
        return max(memory for _, memory in self._workers().values())

    def slots(self, worker_bytes: int, members: int) -> int:
        workers = self._workers()
        self._rooms = Counter({at: min(threads, memory // worker_bytes) for at, (threads, memory) in workers.items()})
        return max(1, min(self._rooms.total(), members))

    def start(self, job: Job, dataset: Any) -> None:
        self._dataset = dataset
        self._submit(job, time.time() + self._clock_offset)

    def next_event(self) -> tuple[str, Event] | None:
        try:
            found = self._inbox.get(timeout=REFRESH_SECONDS)
        except Empty:
            return None
        if not isinstance(found, Future):
            return found
        job, due = self._running.pop(found)
        try:
            events = found.result()
        except FutureCancelledError:  # every worker that held the data is gone
            self._submit(job, due)
            return None
        except (KilledWorker, TrainingError) as error:
            events = [Failed("it took its Dask workers down" if isinstance(error, KilledWorker) else str(error))]
        finally:
            found.release()
        for event in events:
            self._inbox.put((job.name, event))
        return None

    def close(self) -> None:
        if self._client.status == "running":
            with suppress(OSError):  # a worker that is out of reach ends its own processes
                self._client.cancel(list(self._running))  # or they would be retried
                self._client.run(dask_task.close, self._session, on_error="ignore")
        self._client.close()

    def _submit(self, job: Job, due: float) -> None:
        self._workers()
        if self._scattered is None or self._scattered.cancelled() or self._scattered.status == "lost":
            self._scattered = self._scatter()
        free = self._rooms - Counter(self._places[each.name] for each, _ in self._running.values())
        # Only a hint: a worker with memory to spare, and best of all the one that has this member compiled.
        last = self._places.get(job.name)
        place = self._places[job.name] = max(self._known, key=lambda at: (at == last and at in free, free[at]))
        with dask.config.set({"distributed.admin.large-graph-warning-threshold": UNLIMITED}):  # the checkpoint
            future = self._client.submit(
                dask_task.run,
                *(self._session, pickle.dumps(job), self._scattered, due),
                key=f"train-{job.name}-{secrets.token_hex(8)}",
                workers=[place],
                allow_other_workers=True,
                retries=RETRIES,
            )
        self._running[future] = (job, due)
        future.add_done_callback(lambda _: self._inbox.put(future))

    def _scatter(self, tries: int = SCATTER_TRIES) -> Any:
        try:
            return self._client.scatter(self._dataset, hash=False, timeout=REFRESH_SECONDS)
        except OSError as error:  # its worker left meanwhile
            if tries == 1:
                raise TrainingError(f"can't send the data to a worker at {self._address} ({error})") from error
        time.sleep(REFRESH_SECONDS)
        self._workers()
        return self._scatter(tries - 1)

    def _on_progress(self, logged: tuple[float, Any]) -> None:
        name, place, figures = logged[1]
        self._places[name] = place
        self._inbox.put((name, Progress(*figures)))

    def _workers(self) -> dict[str, tuple[int, int]]:
        """Waits, if there are none."""
        give_up = time.monotonic() + WORKER_WAIT_SECONDS
        while not self._known or time.monotonic() > self._refreshed + REFRESH_SECONDS:
            if time.monotonic() > give_up or self._client.status != "running":
                lack = "has no workers" if self._client.status == "running" else "is gone"
                raise TrainingError(f"the cluster at {self._address} {lack}; mend that, and the same command resumes")
            with suppress(OSError):  # the status will tell
                self._refresh()
            time.sleep(0 if self._known else REFRESH_SECONDS)
        return self._known

    def _refresh(self) -> None:
        workers = self._client.scheduler_info(n_workers=-1)["workers"]
        if new := list(workers.keys() - self._known.keys()):
            self._check_versions(new)
            self._clock_offset = self._client.run_on_scheduler(time.time) - time.time()
        for address in self._known.keys() - workers.keys():
            self._note(f"{address} is gone; what it was training resumes on another worker")
        for address in new if self._refreshed else ():
            self._note(f"{address} has joined")
        if not workers and (self._known or not self._refreshed):
            self._note("waiting for a Dask worker")
        self._known = {at: (facts["nthreads"], facts["memory_limit"] or UNLIMITED) for at, facts in workers.items()}
        self._refreshed = time.monotonic()

    def _check_versions(self, workers: list[str]) -> None:
        ours = metadata.version("stoicgen")
        for address, theirs in self._client.run(
            metadata.version, "stoicgen", workers=workers, on_error="return"
        ).items():
            if theirs != ours and not isinstance(theirs, OSError):  # which only says that it has left again
                found = "no stoicgen" if isinstance(theirs, Exception) else f"stoicgen {theirs}"
                raise UsageError(f"the worker at {address} has {found}; install stoicgen {ours} there")
