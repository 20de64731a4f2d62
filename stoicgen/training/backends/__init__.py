"""Where jobs run. A backend takes a job, and hands back its events."""

from typing import Any, Protocol

from stoicgen.training.jobs import Event, Job


class Backend(Protocol):
    def cores(self) -> int:
        """Members that could train at one time, if memory allowed."""

    def memory(self) -> int:
        """The most bytes that one member could have."""

    def slots(self, worker_bytes: int, members: int) -> int:
        """Jobs to keep running now, of so many members of this size: at least one."""

    def start(self, job: Job, dataset: Any) -> None: ...

    def next_event(self) -> tuple[str, Event] | None:
        """A member's name and its event; or None after a moment without one."""

    def close(self) -> None: ...
