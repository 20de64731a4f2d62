"""Finding the runs under ./models."""

from os import PathLike
from pathlib import Path

from stoicgen import bundled
from stoicgen.store.folder import MANIFEST, Folder

RUNS = Path("models")
BUNDLED = "bundled"


def open_models(path: str | PathLike[str]) -> Folder:
    return Folder.open(bundled.MODELS if path == BUNDLED else Path(path))


def runs_newest_first() -> list[Path]:
    manifests = sorted(RUNS.glob(f"*/{MANIFEST}"), key=lambda manifest: manifest.stat().st_mtime, reverse=True)
    return [manifest.parent for manifest in manifests]


def newest_models() -> str:
    """The newest run that has something to generate with, or else the bundled ensemble."""
    return next((str(path) for path in runs_newest_first() if Folder.open(path).manifest.usable_members), BUNDLED)
