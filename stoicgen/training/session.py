"""A training session: handing the scheduler's jobs to a backend, and their events to the recorder and the watcher."""

from dataclasses import replace
from typing import Any

from stoicgen.store.folder import Arrays
from stoicgen.store.manifest import MemberRecord
from stoicgen.training.backends import Backend
from stoicgen.training.callbacks import Watcher
from stoicgen.training.jobs import Checkpoint, Event, Failed, Job, Progress
from stoicgen.training.recorder import Recorder
from stoicgen.training.schedule.halving import survivors
from stoicgen.training.schedule.scheduler import Scheduler
from stoicgen.training.task import Task


class Session:
    def __init__(
        self, task: Task[Any, Any], scheduler: Scheduler, backend: Backend, recorder: Recorder, watcher: Watcher
    ) -> None:
        self._task, self._scheduler, self._backend = task, scheduler, backend
        self._recorder, self._folder, self._watcher = recorder, recorder.folder, watcher
        self._worker_bytes = max(task.worker_bytes(member.spec) for member in scheduler.members.values())

    def run(self) -> None:
        self._folder.write_manifest()
        self._announce()
        self._watcher.begin(self._folder.manifest, self._scheduler.deadline)
        for count in self._scheduler.rungs():
            self._cull(count)
            self._start_jobs()
            while self._scheduler.running:
                if found := self._backend.next_event():
                    self._take(*found)
                self._start_jobs()

    def _take(self, name: str, event: Event) -> None:
        member = self._scheduler.members[name]
        self._scheduler.update(name, event)
        if isinstance(event, Checkpoint):
            # The worker need not wait for the disk.
            self._recorder.advance(member, event)
            self._start_jobs({name: event.arrays})
        self._recorder.record(member, event)
        if isinstance(event, Progress):
            self._watcher.progress(member, event)
        elif isinstance(event, Failed):
            fate = "stops at its best weights so far" if member.is_active else "is left out"
            self._watcher.note(f"{name} {fate}: {member.problem}")

    def _start_jobs(self, unwritten: dict[str, Arrays] | None = None) -> None:
        for job in self._scheduler.jobs(self._slots()):
            member = self._scheduler.members[job.name]
            checkpoint = (unwritten or {}).get(job.name) or self._folder.read_checkpoint(member)
            job = replace(job, checkpoint=checkpoint) if checkpoint else self._from_weights(job, member)
            self._backend.start(job, self._task.dataset)

    def _from_weights(self, job: Job, member: MemberRecord[Any]) -> Job:
        """Stopped before its first checkpoint, a member starts over, and so ends as if it had never stopped."""
        if member.bits is None or (not member.standing.symbols and self._task.can_start(member)):
            return replace(job, initial_weights=self._task.initial_weights(member))
        return replace(job, initial_weights=self._folder.read_weights(member))  # as when a checkpoint was deleted

    def _slots(self) -> int:
        return self._backend.slots(self._worker_bytes, len(self._scheduler.members))

    def _cull(self, count: int) -> None:
        out = ("stopped", "diverged", "crashed")
        field = [member for member in self._folder.manifest.members if member.status not in out]
        if len(field) > count:
            tried = self._recorder.log_probabilities
            kept = survivors({member.name: tried[member.name] for member in field if member.name in tried}, count)
            self._recorder.stop([each for each in field if each.name not in kept and each.status == "unfinished"])
            self._watcher.note(f"going on with {', '.join(kept) if len(kept) <= 4 else f'{len(kept)} members'}")

    def _announce(self) -> None:
        members = list(self._scheduler.members.values())
        verb = "resuming" if any(member.standing.symbols or member.bits for member in members) else "training"
        who = ", ".join(member.name for member in members) if len(members) <= 6 else f"{len(members):,} members"
        seconds = self._scheduler.seconds_needed(self._slots())
        duration = f"{seconds / 3600:.1f} hours" if seconds > 5400 else f"{max(1, round(seconds / 60))} min"
        expected = "" if self._scheduler.deadline else f": expect about {duration}"
        self._watcher.note(
            f"{verb} {who} in {self._folder.path}, on a budget of {members[0].standing.budget}{expected}"
        )
