"""One sitting of a run: its members' remaining work, rung by rung."""

import time
from itertools import pairwise
from typing import Any

from stoicgen.store.folder import Folder
from stoicgen.store.manifest import MemberRecord
from stoicgen.training.halving import Rung, survivors
from stoicgen.training.jobs import Event, Failed, Improved, Job, Lost, Progress
from stoicgen.training.machines import Site
from stoicgen.training.plan import Plan
from stoicgen.training.pool import Pool
from stoicgen.training.recorder import Recorder
from stoicgen.training.shifts import Shift, total_seconds
from stoicgen.training.watcher import Watcher

CHECKPOINT_SECONDS = 20
CLOSING_SHARE = 0.05  # of a budget in minutes, the most that is kept for the task's closing


class Sitting:
    def __init__(self, folder: Folder[Any], plan: Plan, watcher: Watcher, tensorboard: bool) -> None:
        self._folder, self._plan, self._task, self._watcher = folder, plan, plan.task, watcher
        self._lengths = plan.lengths(folder.manifest.members)
        self._members: dict[str, MemberRecord[Any]] = {each.name: each for each in folder.manifest.members}
        self._recorder = Recorder(folder, self._task.validation_works(), tensorboard)

    def run(self, site: Site, started: float) -> None:
        folder, budget = self._folder, self._plan.budget
        if not self._lengths:
            more = any(member.status == "finished" for member in self._members.values())
            why = "a larger budget continues it" if more else "its members have learned all that this text can teach"
            self._watcher.note(f"{folder.path} is already finished; {why}")
            return
        folder.write_manifest()
        seconds = 60 * budget.amount
        closing = min(self._task.closing_seconds, CLOSING_SHARE * seconds)
        deadline = started + seconds - closing if budget.unit == "minutes" else None
        largest = max(self._task.worker_bytes(self._members[name].spec) for name in self._lengths)
        pool = Pool(site, self._task.dataset, len(self._lengths), largest, deadline)
        rungs = self._plan.rungs(len(self._members))
        self._announce("" if deadline else f": expect about {_duration(self._time_for(rungs, len(pool)))}")
        self._watcher.begin(folder.manifest, deadline)
        pool.wait_until_ready()
        for index, rung in enumerate(rungs):
            if index and deadline and time.monotonic() > deadline:
                break
            self._cull(rung.members)
            if shifts := self._shifts(rung):
                share = self._time_for([rung], len(pool)) / self._time_for(rungs[index:], len(pool))
                time_left = None if deadline is None else share * max(0, deadline - time.monotonic())
                for name, event in pool.run(shifts, time_left, self._job):
                    self._take(self._members[name], event)
        if late := sum(member.status == "unfinished" for member in self._members.values()):
            self._watcher.note(f"time ran out before {late} member(s) could finish; the same command trains them")

    def _announce(self, expected: str) -> None:
        names = list(self._lengths)
        verb = "resuming" if any(self._members[name].standing.symbols for name in names) else "training"
        who = ", ".join(names) if len(names) <= 6 else f"{len(names):,} members"
        self._watcher.note(f"{verb} {who} in {self._folder.path}, on a budget of {self._plan.budget}{expected}")

    def _shifts(self, rung: Rung) -> list[Shift]:
        shifts = []
        for name, length in self._lengths.items():
            member = self._members[name]
            start = min(member.standing.progress, 0.999)
            if member.status == "unfinished" and start < rung.until:
                shifts.append(Shift(name, length * (rung.until - start), start, rung.until))
        return shifts

    def _time_for(self, rungs: list[Rung], workers: int) -> float:
        """As planned: the first rung as its members stand, and the later ones by their size."""
        first = self._shifts(rungs[0])
        seconds = max([total_seconds(first) / workers, *(shift.seconds for shift in first)])
        usual = sum(self._lengths.values()) / len(self._lengths)
        for before, rung in pairwise(rungs):
            seconds += usual * (rung.until - before.until) * max(1, rung.members / workers)
        return seconds

    def _cull(self, count: int) -> None:
        field = [member for member in self._members.values() if member.status not in ("stopped", "diverged", "crashed")]
        if len(field) > count:
            tried = self._recorder.log_probabilities
            kept = survivors({member.name: tried[member.name] for member in field if member.name in tried}, count)
            self._recorder.stop([each for each in field if each.name not in kept and each.status == "unfinished"])
            self._watcher.note(f"going on with {', '.join(kept) if len(kept) <= 4 else f'{len(kept)} members'}")

    def _job(self, shift: Shift, seconds: float | None) -> Job:
        member = self._members[shift.name]
        checkpoint = self._folder.read_checkpoint(member)
        weights = {}
        if checkpoint is None:  # a new member, or one whose checkpoint was deleted to save space
            weights = self._task.initial_weights(member) if member.bits is None else self._folder.read_weights(member)
        return Job(
            member.spec, member.standing, seconds, shift.until, CHECKPOINT_SECONDS, member.bits, checkpoint, weights
        )

    def _take(self, member: MemberRecord[Any], event: Event) -> None:
        self._recorder.record(member, event)
        if isinstance(event, Progress):
            self._watcher.progress(member, event)
        elif isinstance(event, Failed):
            self._watcher.note(f"{member.name} is left out: {event.problem}")
        elif isinstance(event, Lost):
            self._watcher.note(f"{event.machine} is gone; {member.name} resumes on another worker")
        elif isinstance(event, Improved) and member.is_usable and (text := self._task.example(self._folder, member)):
            self._watcher.example(member, text)


def _duration(seconds: float) -> str:
    return f"{seconds / 3600:.1f} hours" if seconds > 5400 else f"{max(1, round(seconds / 60))} min"
