"""Which folder a run goes in, and who may write it."""

import re
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from itertools import count
from pathlib import Path
from typing import Any

from filelock import FileLock, Timeout

from stoicgen.errors import ModelsError
from stoicgen.store.folder import MANIFEST, NEXT_MANIFEST, Folder
from stoicgen.store.manifest import Manifest
from stoicgen.store.runs import RUNS, runs_newest_first
from stoicgen.training.grid import GridMember


def difference(stored: Manifest[Any], wanted: Manifest[Any], members: list[GridMember]) -> str | None:
    """What makes two runs different, if anything does. A budget doesn't, and nor does an added member."""
    if stored.corpus_checksum != wanted.corpus_checksum:
        return "another corpus" if stored.task == "characters" else "other pairs or tokens"
    if stored.origin != wanted.origin:
        return "another starting point"
    settings = {member.name: member.settings for member in members}
    for member in stored.members:
        if settings.get(member.name) != member.requested and member.status not in ("diverged", "crashed"):
            return f"other settings for {member.name}" if member.name in settings else f"a member {member.name}"
    return None


def own_folder(wanted: Manifest[Any], members: list[GridMember]) -> Path:
    """This run's folder under ./models, made now if it has none."""
    for path in runs_newest_first():
        with suppress(ModelsError):
            if difference(Folder.open(path).manifest, wanted, members) is None:
                return path
    stem = re.sub(r"\W+", "-", wanted.corpus).strip("-")[:60] or "text"
    paths = (RUNS / (stem if number == 1 else f"{stem}-{number}") for number in count(1))
    return next(filter(_claim, paths))


def _claim(path: Path) -> bool:
    path.parent.mkdir(exist_ok=True)
    with suppress(FileExistsError):
        path.mkdir()
        return True
    return False


@contextmanager
def locked(path: Path) -> Iterator[None]:
    if path.is_file():
        raise ModelsError(f"{path} is a file; name a folder for the models")
    path.mkdir(parents=True, exist_ok=True)
    try:
        with FileLock(path / ".lock", blocking=False):
            yield
    except Timeout:
        raise ModelsError(f"another run is training {path}; wait for it, or choose another --out") from None


def open_run(path: Path, wanted: Manifest[Any], members: list[GridMember], replace: bool) -> Folder[Any]:
    """The run to go on with, or a new one. A replacement grows beside the old run, under a manifest of its own."""
    if not (path / MANIFEST).exists():
        return Folder(path, wanted)
    stored = Folder.open(path)
    differs = difference(stored.manifest, wanted, members)
    if differs is None:
        return stored
    if not replace:
        raise ModelsError(f"{path} holds a different run, with {differs}; choose another --out, or pass --replace")
    if (path / NEXT_MANIFEST).exists():
        begun = Folder.open(path, NEXT_MANIFEST)
        if difference(begun.manifest, wanted, members) is None:
            return begun
        (path / NEXT_MANIFEST).unlink()
        begun.delete_arrays()
    return Folder(path, wanted, NEXT_MANIFEST)


def take_over(folder: Folder[Any]) -> None:
    """Let a whole replacement take the old run's place."""
    if folder.manifest_name == NEXT_MANIFEST:
        old = Folder.open(folder.path)
        (folder.path / NEXT_MANIFEST).replace(folder.path / MANIFEST)
        folder.manifest_name = MANIFEST
        old.delete_arrays()
