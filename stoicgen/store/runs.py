"""Finding and opening runs."""

from collections.abc import Callable, Iterator
from os import PathLike
from pathlib import Path
from typing import Any

from stoicgen import bundled
from stoicgen.errors import ModelsError
from stoicgen.store.folder import MANIFEST, Folder
from stoicgen.store.manifest import TaskName
from stoicgen.store.members import default_members

DEFAULT_PARENT = Path("models")  # of the runs that are given no folder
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


def runs_newest_first(on_skip: Callable[[str], None] = lambda message: None) -> Iterator[Folder[Any]]:
    """Those under ./models whose manifest can be read."""
    files = filter(Path.is_file, DEFAULT_PARENT.glob(f"*/{MANIFEST}"))
    for file in sorted(files, key=lambda file: file.stat().st_mtime, reverse=True):
        try:
            yield Folder.open(file.parent)
        except ModelsError as error:
            on_skip(f"skipped {error}")


def newest_run(task: TaskName | None, on_skip: Callable[[str], None] = lambda message: None) -> str | None:
    """The newest run under ./models that has a trained member, and loads. `on_skip` is told of newer, damaged ones."""
    for folder in runs_newest_first(on_skip):
        if folder.manifest.usable_members and task in (None, folder.manifest.task):
            try:
                folder.verify(default_members(folder))
                return str(folder.path)
            except ModelsError as error:
                on_skip(f"skipped {error}")
    return None
