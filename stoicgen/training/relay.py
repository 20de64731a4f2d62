"""What runs inside a Dask worker: a local machine's workers, held for as long as the parent keeps asking after them."""

import asyncio
import pickle
import threading
import time
from queue import SimpleQueue
from typing import Any

from stoicgen.training.jobs import Event
from stoicgen.training.machines import LocalMachine

LEASE_SECONDS = 60  # without a word from the parent, after which its workers end
WAIT_SECONDS = 0.5  # for an event, before answering that there is none
_relays: dict[str, "_Relay"] = {}


class _Relay:
    def __init__(self, key: str) -> None:
        self.machine = LocalMachine()
        self.events: SimpleQueue[tuple[int, Event]] = SimpleQueue()
        self.heard = time.monotonic()
        threading.Thread(target=self._expire, args=(key,), daemon=True).start()

    def _expire(self, key: str) -> None:
        while key in _relays and time.monotonic() - self.heard < LEASE_SECONDS:
            time.sleep(1)
        _relays.pop(key, None)
        self.machine.close()


def command(key: str, message: bytes) -> None:
    """Call a method of the machine. The message is pickled by the parent, so that Dask passes it on untouched."""
    method, *arguments = pickle.loads(message)
    if method == "open":
        relay = _relays[key] = _Relay(key)
        arguments.append(lambda slot, event: relay.events.put((slot, event)))
    getattr(_relays[key].machine, method)(*arguments)
    if method == "close":
        del _relays[key]


async def collect(key: str) -> bytes:
    relay = _relays[key]
    relay.heard = time.monotonic()
    while relay.events.empty() and time.monotonic() - relay.heard < WAIT_SECONDS:
        await asyncio.sleep(0.05)
    events: list[Any] = [relay.events.get() for _ in range(relay.events.qsize())]
    return pickle.dumps(events, pickle.HIGHEST_PROTOCOL)
