"""A worker process. It reads a dataset and then jobs from its input, and writes events to its output."""

import os
import pickle
import sys
import threading
from queue import SimpleQueue
from typing import Any, BinaryIO

from stoicgen.errors import TrainingError
from stoicgen.training.jobs import Event, Failed, Ready


def main() -> None:
    events = os.fdopen(os.dup(1), "wb")
    os.dup2(2, 1)  # whatever a library prints must stay out of the events
    inbox: SimpleQueue[Any] = SimpleQueue()
    threading.Thread(target=_listen, args=(sys.stdin.buffer, inbox), daemon=True).start()

    def report(event: Event) -> None:
        pickle.dump(event, events, pickle.HIGHEST_PROTOCOL)
        events.flush()

    from stoicgen.training.learner import has_gpu
    from stoicgen.training.loop import Loop

    report(Ready(has_gpu()))
    dataset = inbox.get()
    while True:
        job = inbox.get()
        try:
            Loop(job, dataset, report).run()
        except TrainingError as error:
            report(Failed(str(error), diverged=True))
        except Exception as error:
            report(Failed(f"crashed with {type(error).__name__}: {' '.join(str(error).split())[:200]}"))


def _listen(stream: BinaryIO, inbox: SimpleQueue[Any]) -> None:
    """The input closes however the parent ends, and the worker goes with it."""
    try:
        while True:
            inbox.put(pickle.load(stream))
    finally:
        os._exit(0)


if __name__ == "__main__":
    main()
