"""A Dask cluster's workers as machines. Nothing passes between them and the parent but messages."""

import pickle
import secrets
import threading
import time
from contextlib import suppress
from importlib import metadata
from queue import SimpleQueue
from typing import Any

from stoicgen.errors import TrainingError, UsageError
from stoicgen.training import relay
from stoicgen.training.jobs import Job, Lost
from stoicgen.training.machines import Deliver, Machine

CONNECT_SECONDS = 10
WORKER_WAIT_SECONDS = 60  # for a first worker, or for one to replace the last
UNLIMITED = 1 << 60


class Cluster:
    def __init__(self, address: str) -> None:
        try:
            from distributed import Client
        except ImportError:
            raise UsageError('Dask is not installed; in the clone, run: pip install ".[cluster]"') from None
        self._address = address
        self._machines: dict[str, RemoteMachine] = {}
        try:
            self._client: Any = Client(address, timeout=CONNECT_SECONDS, set_as_default=False)
        except (OSError, ValueError, TypeError, RuntimeError) as error:
            raise UsageError(f"no Dask scheduler answers at {address} ({error}); check the address and TLS") from None

    def machines(self) -> list[Machine]:
        give_up = time.monotonic() + WORKER_WAIT_SECONDS
        while not (found := self._living()):
            if time.monotonic() > give_up or self._client.status != "running":
                raise TrainingError(
                    f"the cluster at {self._address} has no workers; with some, the same command resumes"
                )
            time.sleep(0.5)
        return found

    def close(self) -> None:
        machines, self._machines = self._machines, {}
        for machine in machines.values():
            machine.close()
        self._client.close()

    def _living(self) -> list[Machine]:
        workers = self._client.scheduler_info(n_workers=-1).get("workers", {})
        for address in workers.keys() - self._machines.keys():
            self._machines[address] = RemoteMachine(self._client, address, workers[address])
        return [self._machines[address] for address in sorted(workers) if not self._machines[address].is_lost]


class RemoteMachine:
    def __init__(self, client: Any, address: str, facts: dict[str, Any]) -> None:
        self.name, self.cores, self.memory = address, facts["nthreads"], facts["memory_limit"] or UNLIMITED
        self.is_lost = False
        self._client, self._key = client, secrets.token_hex(8)
        self._commands: SimpleQueue[tuple[Any, ...]] = SimpleQueue()
        self._sender: threading.Thread | None = None

    def open(self, dataset: Any, threads: int, deliver: Deliver) -> None:
        self._check_version()
        self._deliver = deliver
        self._commands.put(("open", dataset, threads))
        self._sender = threading.Thread(target=self._send_commands, daemon=True)
        self._sender.start()

    def wake(self, slot: int) -> None:
        self._commands.put(("wake", slot))

    def send(self, slot: int, job: Job) -> None:
        self._commands.put(("send", slot, job))

    def dismiss(self, slot: int) -> None:
        self._commands.put(("dismiss", slot))

    def close(self) -> None:
        if self._sender:
            self._commands.put(("close",))
            self._sender.join(CONNECT_SECONDS)

    def _check_version(self) -> None:
        theirs = ours = metadata.version("stoicgen")
        with suppress(OSError):  # it is gone, as the first command will find
            try:
                theirs = self._call(metadata.version, "stoicgen")
            except metadata.PackageNotFoundError:
                theirs = "no"
        if theirs != ours:
            raise UsageError(f"the worker at {self.name} has {theirs} stoicgen; install stoicgen {ours} there")

    def _call(self, function: Any, *arguments: object) -> Any:
        return self._client.run(function, *arguments, workers=[self.name])[self.name]

    def _send_commands(self) -> None:
        with suppress(Exception):  # Dask raises many kinds, and each means that the worker is out of reach
            while True:
                message = self._commands.get()
                self._call(relay.command, self._key, pickle.dumps(message, pickle.HIGHEST_PROTOCOL))
                if message[0] == "open":
                    threading.Thread(target=self._collect_events, daemon=True).start()
                elif message[0] == "close":
                    return
        self._lose()

    def _collect_events(self) -> None:
        with suppress(Exception):
            while not self.is_lost:
                for slot, event in pickle.loads(self._call(relay.collect, self._key)):
                    self._deliver(slot, event)
        self._lose()

    def _lose(self) -> None:
        self.is_lost = True
        self._deliver(0, Lost(self.name))
