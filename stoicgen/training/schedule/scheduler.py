"""Which member a free worker takes next, and for how long.

A member keeps its worker, since moving means compiling again. It gives way only to a waiting member that must start
now to finish with the rest; so members that don't divide evenly among workers still leave none idle.
"""

import math
import time
from collections.abc import Callable, Iterator
from itertools import pairwise
from statistics import fmean
from typing import Any

from stoicgen.store.manifest import MemberRecord
from stoicgen.store.specs import Budget
from stoicgen.training.jobs import Event, Improved, Job, Progress
from stoicgen.training.schedule.budget import allowance, move_to_budget, plan_rungs
from stoicgen.training.task import Task

SLICE_SECONDS = 16  # between checkpoints; with LEAST_SECONDS more for a last slice, the most that a kill can lose
LEAST_SECONDS = 4  # that a move to another worker is worth
CLOSING_SHARE = 0.05  # of a budget in minutes, the most that is kept for the task's closing


class Scheduler:
    def __init__(
        self,
        members: list[MemberRecord[Any]],
        task: Task[Any, Any],
        budget: Budget,
        cores: int,
        halving: bool,
        started: float,
        clock: Callable[[], float] = time.monotonic,
    ) -> None:
        """Takes up those of the members that have work left. A budget in minutes counts from `started`."""
        seconds = allowance(len(members), budget, cores, halving)
        self.members: dict[str, MemberRecord[Any]] = {}
        self.running: set[str] = set()
        self.deadline = None  # after which no job starts
        if budget.seconds:
            self.deadline = started + budget.seconds - min(task.closing_seconds, CLOSING_SHARE * budget.seconds)
        self._task, self._clock = task, clock
        self._rungs = plan_rungs(len(members), budget, cores, halving)  # the present one first
        self._lengths: dict[str, float] = {}  # seconds for each member's whole schedule, as planned
        self._slowness: dict[str, float] = {}  # with a budget in epochs: measured seconds over planned ones
        self._progress: dict[str, float] = {}  # of the running members
        self._paused: list[str] = []  # those whose jobs have just ended
        self._end: float | None = None  # of the work in hand: a resumed run is owed only the rest of its minutes
        self._jobs = 0
        for member in members:
            epoch = task.epoch_symbols(member.spec)
            if not (halving and member.status == "stopped") and move_to_budget(member, budget, seconds, epoch):
                member.status, member.problem = "unfinished", None
                self.members[member.name] = member
                self._lengths[member.name] = seconds or budget.amount * epoch * task.seconds_per_symbol(member.spec)

    def rungs(self) -> Iterator[int]:
        """How many members go on in each rung, while there is time. Run its jobs before asking for the next."""
        while self._rungs and not (self._jobs and self._is_late()):
            yield self._rungs[0].members
            del self._rungs[0]

    def seconds_needed(self, slots: int) -> float:
        """The present rung as its members stand, and the later ones by their size."""
        left, usual = self._seconds_left().values(), fmean(self._lengths.values())
        later = ((rung.until - last.until) * max(1, rung.members / slots) for last, rung in pairwise(self._rungs))
        return max([sum(left) / slots, *left]) + usual * sum(later)

    def jobs(self, slots: int) -> Iterator[Job]:
        """For the slots that are free. Each slot gets a first job however late it is, so that there is a result."""
        while len(self.running) < slots and not (self._is_late() and self._jobs >= slots):
            left = self._seconds_left(self._scale(slots))
            waiting = sorted(left.keys() - self.running, key=lambda name: (-left[name], name))
            if not waiting:
                break
            horizon = max(sum(left.values()) / slots, *left.values())
            name = self._choose(waiting, left, horizon)
            waiting.remove(name)
            still_waiting = waiting[slots - len(self.running) - 1 :]
            slack = horizon - left[still_waiting[0]] if still_waiting else math.inf
            pause_after = min(SLICE_SECONDS, max(LEAST_SECONDS, slack))
            if self.deadline and left[name] < pause_after + LEAST_SECONDS:
                pause_after = math.inf
            self.running.add(name)
            self._jobs += 1
            member, seconds = self.members[name], left[name] if self.deadline else None
            yield Job(name, member.spec, member.standing, member.bits, self._rungs[0].until, seconds, pause_after)
        self._paused.clear()

    def update(self, name: str, event: Event) -> None:
        if isinstance(event, Progress) and name in self.running:
            self._progress[name] = event.progress
            if not self.deadline:
                planned = self._task.seconds_per_symbol(self.members[name].spec)
                self._slowness[name] = 1 / event.symbols_per_second / planned
        elif not isinstance(event, Progress | Improved):
            self.running.remove(name)
            self._progress.pop(name, None)
            self._paused.append(name)

    def _choose(self, waiting: list[str], left: dict[str, float], horizon: float) -> str:
        longest = waiting[0]
        paused = next((name for name in waiting if name in self._paused), longest)
        is_urgent = left[longest] > horizon - LEAST_SECONDS / 2
        return longest if is_urgent and LEAST_SECONDS < left[paused] < left[longest] - LEAST_SECONDS else paused

    def _seconds_left(self, scale: float = 1) -> dict[str, float]:
        """In the present rung, for each member with work in it."""
        until, usual = self._rungs[0].until, fmean(self._slowness.values() or [1])
        left = {}
        for name, member in self.members.items():
            progress = min(self._progress.get(name, member.standing.progress), 0.999)
            if member.status == "unfinished" and progress < until:
                left[name] = scale * self._lengths[name] * self._slowness.get(name, usual) * (until - progress)
        return left

    def _scale(self, slots: int) -> float:
        """Fits planned seconds to the time that is really left, so that an early stop or an overrun passes on."""
        if self.deadline is None:
            return 1
        now, needed = self._clock(), self.seconds_needed(slots)
        self._end = self._end or min(self.deadline, now + needed)
        return max(1e-3, self._end - now) / max(1e-3, needed)

    def _is_late(self) -> bool:
        return self.deadline is not None and self._clock() > self.deadline
