"""A machine's worker processes. A cluster's machines run this same code, behind a relay."""

from collections.abc import Callable
from functools import partial
from typing import Any, Protocol

from stoicgen.machine import free_memory, usable_cores
from stoicgen.training.jobs import Event, Job
from stoicgen.training.workers import Worker

Deliver = Callable[[int, Event], None]  # an event, and the slot that it came from


class Machine(Protocol):
    name: str
    cores: int
    memory: int

    def open(self, dataset: Any, threads: int, deliver: Deliver) -> None: ...

    def wake(self, slot: int) -> None:
        """Start a worker in the slot, unless it has a live one."""

    def send(self, slot: int, job: Job) -> None: ...

    def dismiss(self, slot: int) -> None: ...

    def close(self) -> None: ...


class LocalMachine:
    name = "this machine"

    def __init__(self) -> None:
        self.cores, self.memory = usable_cores(), free_memory()
        self._workers: dict[int, Worker] = {}

    def open(self, dataset: Any, threads: int, deliver: Deliver) -> None:
        self._dataset, self._threads, self._deliver = dataset, threads, deliver

    def wake(self, slot: int) -> None:
        if slot not in self._workers or not self._workers[slot].is_alive:
            self._workers[slot] = Worker(partial(self._deliver, slot), self._threads, may_use_gpu=slot == 0)
            self._workers[slot].send(self._dataset)

    def send(self, slot: int, job: Job) -> None:
        self.wake(slot)
        self._workers[slot].send(job)

    def dismiss(self, slot: int) -> None:
        self._workers.pop(slot).close()

    def close(self) -> None:
        for slot in list(self._workers):
            self.dismiss(slot)


class Site(Protocol):
    """Where training runs."""

    def machines(self) -> list[Machine]:
        """Those that are there now, each always as the same object."""

    def close(self) -> None: ...


class LocalSite:
    def __init__(self) -> None:
        self._machine = LocalMachine()

    def machines(self) -> list[Machine]:
        return [self._machine]

    def close(self) -> None:
        self._machine.close()
