"""Finding and opening runs."""

from os import PathLike
from pathlib import Path
from typing import Any

from stoicgen import bundled
from stoicgen.errors import ModelsError
from stoicgen.store.folder import MANIFEST, Folder
from stoicgen.store.manifest import TaskName

RUNS = Path("models")
BUNDLED = "bundled"
MISMATCHES = {
    "characters": "holds character models, not a translator; `stoicgen translate train` makes one",
    "translation": "holds a translator, not character models; use it with `stoicgen translate run`",
}


def open_models(path: str | PathLike[str], task: TaskName | None = "characters") -> Folder[Any]:
    folder = Folder.open(bundled.MODELS if path == BUNDLED else Path(path))
    if task not in (None, folder.manifest.task):
        raise ModelsError(f"{path} {MISMATCHES[folder.manifest.task]}")
    return folder


def runs_newest_first() -> list[Path]:
    manifests = sorted(RUNS.glob(f"*/{MANIFEST}"), key=lambda manifest: manifest.stat().st_mtime, reverse=True)
    return [manifest.parent for manifest in manifests]


def newest_run(task: TaskName | None) -> str | None:
    """The newest run under ./models that has a trained member."""
    for path in runs_newest_first():
        manifest = Folder.open(path).manifest
        if manifest.usable_members and task in (None, manifest.task):
            return str(path)
    return None
