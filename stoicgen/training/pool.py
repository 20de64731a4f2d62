"""Running members' jobs on workers, within a deadline."""

import time
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from queue import SimpleQueue

from stoicgen.errors import TrainingError
from stoicgen.training.dataset import Dataset
from stoicgen.training.jobs import Event, Failed, Finished, Job, Ready
from stoicgen.training.workers import Inbox, Worker


@dataclass
class _Lane:
    """A worker, and the members that it will train in turn."""

    worker: Worker
    owed: dict[str, float] = field(default_factory=dict)
    deadline: float | None = None
    current: str | None = None


class Pool:
    def __init__(self, workers: int, cores: int) -> None:
        self._inbox: Inbox = SimpleQueue()
        self._threads = max(1, cores // workers)
        self._lanes = [_Lane(Worker(self._inbox, self._threads, may_use_gpu=index == 0)) for index in range(workers)]
        self._has_gpu = False

    def _wait_until_ready(self) -> None:
        """A GPU gets one worker, and the others are sent home."""
        for _ in self._lanes:
            _, event = self._inbox.get()
            if isinstance(event, Failed):
                raise TrainingError(f"TensorFlow could not start: {event.problem}")
            self._has_gpu |= isinstance(event, Ready) and event.has_gpu
        while self._has_gpu and len(self._lanes) > 1:
            self._lanes.pop().worker.close()

    def run(
        self, dataset: Dataset, owed: dict[str, float], deadline: float | None, job: Callable[[str, float | None], Job]
    ) -> Iterator[tuple[str, Event]]:
        """Train each member, and yield its events. `owed` is the work left to each: with a deadline, in seconds."""
        self._wait_until_ready()
        for name in sorted(owed, key=lambda name: -owed[name]):
            min(self._lanes, key=lambda lane: sum(lane.owed.values())).owed[name] = owed[name]
        for lane in self._lanes:
            if deadline is not None:
                lane.deadline = min(deadline, time.monotonic() + sum(lane.owed.values()))
            lane.worker.send(dataset)
            self._dispatch(lane, dataset, job)
        while any(lane.current for lane in self._lanes):
            worker, event = self._inbox.get()
            for lane in self._lanes:
                if lane.worker is worker and lane.current:
                    if isinstance(event, Ready):
                        continue
                    name = lane.current
                    yield name, event
                    if isinstance(event, Finished | Failed):
                        self._dispatch(lane, dataset, job)

    def close(self) -> None:
        for lane in self._lanes:
            lane.worker.close()

    def _dispatch(self, lane: _Lane, dataset: Dataset, job: Callable[[str, float | None], Job]) -> None:
        has_started = lane.current is not None
        lane.current = next(iter(lane.owed), None)
        if has_started and lane.deadline is not None and time.monotonic() >= lane.deadline:
            lane.current = None  # too many members for the time: the rest stay unfinished
        if lane.current is None:
            return
        if not lane.worker.is_alive:
            lane.worker = Worker(self._inbox, self._threads, self._has_gpu)
            lane.worker.send(dataset)
        total = sum(lane.owed.values())
        share = lane.owed.pop(lane.current) / total
        # A slice of what is really left, so that one member's early stop or overrun passes to the next.
        seconds = None if lane.deadline is None else share * max(0, lane.deadline - time.monotonic())
        lane.worker.send(job(lane.current, seconds))
