"""Writing a file so that a reader, or a crash, finds either the old one or the new one."""

import os
import time
from contextlib import suppress
from pathlib import Path

WAITS = (0.01, 0.05, 0.2, 0.5, 1, 2, 4)  # seconds


def write_atomically(path: Path, data: bytes) -> None:
    partial = path.with_name(f".{path.name}.partial")
    try:
        with partial.open("wb") as file:
            file.write(data)
            file.flush()
            os.fsync(file.fileno())
        rename_over(partial, path)
    finally:
        partial.unlink(missing_ok=True)


def rename_over(source: Path, target: Path) -> None:
    """Windows refuses while a reader, or a virus scanner, has either file open; so this waits for it."""
    for seconds in WAITS:
        with suppress(PermissionError):
            source.replace(target)
            return
        time.sleep(seconds)
    source.replace(target)
