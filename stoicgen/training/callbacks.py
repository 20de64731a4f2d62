"""Following a training run: a watcher of the user's own, and TensorBoard."""

import importlib.util
import time
from pathlib import Path
from typing import Any

from stoicgen.errors import UsageError
from stoicgen.store.folder import writing
from stoicgen.store.manifest import Manifest, MemberRecord, Point
from stoicgen.training.jobs import Progress


class Watcher:
    """Told how training goes. This one ignores it all; override what you need."""

    def note(self, message: str) -> None: ...

    def begin(self, manifest: Manifest[Any], deadline: float | None) -> None:
        """The manifest changes as training goes on. The deadline is on `time.monotonic`'s clock."""

    def progress(self, member: MemberRecord[Any], progress: Progress) -> None: ...

    def example(self, member: MemberRecord[Any], text: str, /) -> None:
        """A member has improved, and now writes this; a translator, for the first example."""


def require(module: str, name: str, extra: str) -> None:
    if importlib.util.find_spec(module) is None:
        raise UsageError(f'{name} is not installed; in the clone, run: pip install ".[{extra}]"')


def log_to_tensorboard(folder: Path, points: list[Point]) -> None:
    """By its record writer, as its higher-level ones import TensorFlow."""
    from tensorboard.compat.proto.event_pb2 import Event
    from tensorboard.summary.writer.record_writer import RecordWriter

    with writing(folder):
        folder.mkdir(parents=True, exist_ok=True)
        with (folder / "events.out.tfevents.0.stoicgen").open("ab") as file:
            for point in points:
                bits = {"bits/training": point.training_bits, "bits/validation": point.validation_bits}
                summary = {"value": [{"tag": tag, "simple_value": value} for tag, value in bits.items()]}
                RecordWriter(file).write(
                    Event(wall_time=time.time(), step=point.step, summary=summary).SerializeToString()
                )
