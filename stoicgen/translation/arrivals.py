"""Batching lines without making any wait for those that have not come yet."""

import threading
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from queue import Empty, Full, Queue

PAUSE = 0.02  # seconds without a line, after which a batch goes as it is


def as_they_arrive(lines: Iterable[str], most: int) -> Iterator[list[str]]:
    if isinstance(lines, Sequence):
        yield from (list(lines[start : start + most]) for start in range(0, len(lines), most))
        return
    queue: Queue[str | Exception | None] = Queue(most)
    unwanted = threading.Event()
    threading.Thread(target=_feed, args=(lines, queue, unwanted), daemon=True).start()
    try:
        while True:
            batch = [queue.get()]
            with suppress(Empty):
                while len(batch) < most and isinstance(batch[-1], str):
                    batch.append(queue.get(timeout=PAUSE))
            yield [line for line in batch if isinstance(line, str)]
            if isinstance(batch[-1], Exception):
                raise batch[-1]
            if batch[-1] is None:
                return
    finally:
        unwanted.set()


def _feed(lines: Iterable[str], queue: Queue[str | Exception | None], unwanted: threading.Event) -> None:
    def put(item: str | Exception | None) -> bool:
        while not unwanted.is_set():
            with suppress(Full):
                queue.put(item, timeout=1)
                return True
        return False

    try:
        if all(map(put, lines)):
            put(None)
    except Exception as error:
        put(error)
