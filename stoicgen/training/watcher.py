"""Following a training run."""

from typing import Any

from stoicgen.store.manifest import Manifest, MemberRecord
from stoicgen.training.jobs import Progress


class Watcher:
    """Told how training goes. This one ignores it all; override what you need."""

    def note(self, message: str) -> None: ...

    def begin(self, manifest: Manifest[Any], deadline: float | None) -> None:
        """The manifest changes as training goes on. The deadline is on `time.monotonic`'s clock."""

    def progress(self, member: MemberRecord[Any], progress: Progress) -> None: ...

    def example(self, member: MemberRecord[Any], translation: str) -> None:
        """A translator has improved, and now gives this for the first example."""
