"""Running members' shifts on workers, within a deadline."""

import time
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field, replace
from functools import partial
from queue import SimpleQueue
from typing import Any

from stoicgen.errors import TrainingError
from stoicgen.training.jobs import Checkpoint, Event, Failed, Finished, Job, Lost, Paused, Ready
from stoicgen.training.machines import Machine, Site
from stoicgen.training.shifts import Shift, share_out, total_seconds

MakeJob = Callable[[Shift, float | None], Job]


@dataclass(eq=False)
class _Lane:
    """A worker, and the shifts that it will work in turn."""

    machine: Machine
    slot: int
    queue: list[Shift] = field(default_factory=list)
    current: Shift | None = None


class Pool:
    def __init__(self, site: Site, dataset: Any, members: int, worker_bytes: int, deadline: float | None) -> None:
        """One worker a core, as far as there are members and memory."""
        self._site, self._dataset, self._worker_bytes = site, dataset, worker_bytes
        self._inbox: SimpleQueue[tuple[Machine, int, Event]] = SimpleQueue()
        self._opened: list[Machine] = []
        self._deadline = deadline  # after which no shift starts
        self._end: float | None = None  # of the shifts in hand
        places = [(machine, slot) for machine in site.machines() for slot in range(self._room(machine))]
        self._lanes = [_Lane(*place) for place in sorted(places, key=lambda place: place[1])[:members]]
        for lane in self._lanes:
            self._wake(lane)

    def __len__(self) -> int:
        return len(self._lanes)

    def wait_until_ready(self) -> None:
        """A GPU gets one worker, and its machine's others are sent home."""
        waiting, with_gpu = list(self._lanes), []
        while waiting:
            machine, slot, event = self._inbox.get()
            if isinstance(event, Failed):
                raise TrainingError(f"TensorFlow could not start on {machine.name}: {event.problem}")
            waiting = [
                each
                for each in waiting
                if each.machine is not machine or (isinstance(event, Ready) and each.slot != slot)
            ]
            if isinstance(event, Lost):
                self._rehouse(machine)
            elif isinstance(event, Ready) and event.has_gpu:
                with_gpu.append(machine)
        for lane in [lane for lane in self._lanes if lane.slot and lane.machine in with_gpu]:
            lane.machine.dismiss(lane.slot)
            self._lanes.remove(lane)

    def run(self, shifts: list[Shift], seconds: float | None, job: MakeJob) -> Iterator[tuple[str, Event]]:
        """Work the shifts, and yield each member's events. With `seconds`, they shrink to fit that time."""
        queues = share_out(shifts, len(self._lanes), may_split=seconds is not None)
        self._end = None if seconds is None else time.monotonic() + min(seconds, max(map(total_seconds, queues)))
        for lane, queue in zip(self._lanes, queues, strict=True):
            lane.queue = queue
        self._dispatch(job, is_first=True)
        while any(lane.current for lane in self._lanes):
            machine, slot, event = self._inbox.get()
            working = [lane for lane in self._lanes if lane.machine is machine and lane.current]
            if isinstance(event, Lost):
                self._rehouse(machine)
                yield from ((lane.queue[0].name, event) for lane in working if lane.queue)
                self._dispatch(job)
            elif not isinstance(event, Ready):
                for lane in working:
                    if lane.slot == slot:
                        yield from self._pass_on(lane, event, job)

    def _pass_on(self, lane: _Lane, event: Event, job: MakeJob) -> Iterator[tuple[str, Event]]:
        assert lane.current
        shift = lane.current
        yield shift.name, event
        if isinstance(event, Checkpoint) and shift.until > event.standing.progress:
            # What a resumed shift would still need, should this worker be lost.
            left = (shift.until - event.standing.progress) / (shift.until - shift.start)
            lane.current = replace(shift, seconds=shift.seconds * left, start=event.standing.progress)
        if isinstance(event, Finished | Failed):
            for each in self._lanes:
                each.queue = [later for later in each.queue if later.name != shift.name]
        if isinstance(event, Finished | Failed | Paused):
            lane.current = None
            self._dispatch(job)

    def _dispatch(self, job: MakeJob, is_first: bool = False) -> None:
        """Give each idle worker its next shift."""
        for lane in self._lanes:
            left = None if self._end is None else max(0, self._end - time.monotonic())
            if self._deadline is not None and time.monotonic() > self._deadline and not is_first:
                lane.queue = []  # too many members for the time: the rest stay unfinished
            if lane.current is None and left is None and not lane.queue:
                fullest = max(self._lanes, key=lambda each: total_seconds(each.queue))
                lane.queue = [fullest.queue.pop()] if fullest.queue else []
            if lane.current or not lane.queue or self._must_wait(lane.queue[0]):
                continue
            # A share of what is really left, so that one member's early stop or overrun passes to the next.
            share = lane.queue[0].seconds / total_seconds(lane.queue)
            lane.current = lane.queue.pop(0)
            lane.machine.send(lane.slot, job(lane.current, None if left is None else share * left))

    def _must_wait(self, shift: Shift) -> bool:
        """For an earlier shift of the same member."""
        others = (other for lane in self._lanes for other in (lane.current, *lane.queue) if other)
        return any(other.name == shift.name and other.until < shift.until for other in others)

    def _rehouse(self, lost: Machine) -> None:
        """A lost machine's lanes move to the least busy ones. They may share cores, so that none has to wait."""
        machines = [machine for machine in self._site.machines() if machine is not lost]
        for lane in [lane for lane in self._lanes if lane.machine is lost]:
            lane.queue, lane.current = [*filter(None, [lane.current]), *lane.queue], None
            machine = min(machines, key=lambda each: len(self._lanes_on(each)) / each.cores)
            housed = self._lanes_on(machine)
            if len(housed) >= max(1, min(2 * machine.cores, machine.memory // self._worker_bytes)):
                lightest = min(housed, key=lambda each: total_seconds(each.queue))
                lightest.queue = sorted(lightest.queue + lane.queue, key=lambda shift: shift.until)
                self._lanes.remove(lane)
            else:
                lane.machine, lane.slot = machine, max((each.slot for each in housed), default=-1) + 1
                self._wake(lane)

    def _wake(self, lane: _Lane) -> None:
        machine = lane.machine
        if machine not in self._opened:
            self._opened.append(machine)
            threads = max(1, machine.cores // len(self._lanes_on(machine)))
            machine.open(self._dataset, threads, partial(self._deliver, machine))
        machine.wake(lane.slot)

    def _deliver(self, machine: Machine, slot: int, event: Event) -> None:
        self._inbox.put((machine, slot, event))

    def _lanes_on(self, machine: Machine) -> list[_Lane]:
        return [lane for lane in self._lanes if lane.machine is machine]

    def _room(self, machine: Machine) -> int:
        return max(1, min(machine.cores, machine.memory // self._worker_bytes))
