"""Which folder a run goes in, and who may write it."""

import re
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from itertools import count
from pathlib import Path
from typing import Any

from filelock import FileLock, Timeout

from stoicgen.atomic import rename_over
from stoicgen.errors import ModelsError, TrainingError
from stoicgen.store.folder import MANIFEST, NEXT_MANIFEST, Folder, writing
from stoicgen.store.manifest import Manifest, MemberRecord
from stoicgen.store.runs import DEFAULT_PARENT, runs_newest_first
from stoicgen.training.grid import GridMember

UNREADABLE_MANIFEST = "manifest.unreadable.json"  # it may be another program's, so --replace only moves it aside
VECTORS_FINGERPRINT = "vectors_fingerprint"  # among a member's requested settings; format 1 lacks it


def stored_runs(out: Path | None, replace: bool) -> list[Folder[Any]]:
    """Those that the command might be resuming. To one that may replace them, damaged ones don't count."""
    if out is None:
        return list(runs_newest_first())
    found = []
    for name in (MANIFEST, NEXT_MANIFEST) if replace else (MANIFEST,):
        with suppress(ModelsError):
            found.append(Folder.open(out, name))
            if replace and not _is_sound(found[-1]):
                found.pop()
    return found


def is_same_member(stored: MemberRecord[Any], wanted: dict[str, Any] | None) -> bool:
    if wanted and VECTORS_FINGERPRINT in stored.requested:  # then the file's name doesn't matter
        return stored.requested | {"vectors": wanted.get("vectors")} == wanted
    return wanted is not None and stored.requested == {k: v for k, v in wanted.items() if k != VECTORS_FINGERPRINT}


def member_difference(stored: Manifest[Any], members: list[GridMember]) -> str | None:
    """An added member makes no difference, and nor does a change to one that failed and has nothing to lose."""
    settings = {member.name: member.settings for member in members}
    for member in stored.members:
        is_lost = member.status in ("diverged", "crashed") and not member.is_usable
        if not is_lost and not is_same_member(member, settings.get(member.name)):
            return f"other settings for {member.name}" if member.name in settings else f"a member {member.name}"
    return None


def difference(stored: Manifest[Any], wanted: Manifest[Any], members: list[GridMember]) -> str | None:
    """What makes two runs different, if anything does. A budget doesn't."""
    if stored.corpus_checksum != wanted.corpus_checksum:
        return "another corpus" if stored.task == "characters" else "other pairs or tokens"
    return "another starting point" if stored.origin != wanted.origin else member_difference(stored, members)


def own_folder(stored: list[Folder[Any]], wanted: Manifest[Any], members: list[GridMember]) -> Path:
    """This run's folder under ./models, made now if it has none."""
    for folder in stored:
        if difference(folder.manifest, wanted, members) is None:
            return folder.path
    stem = re.sub(r"\W+", "-", wanted.corpus).strip("-")[:60] or "text"
    paths = (DEFAULT_PARENT / (stem if number == 1 else f"{stem}-{number}") for number in count(1))
    return next(filter(_claim, paths))


@contextmanager
def locked(path: Path) -> Iterator[None]:
    if path.is_file():
        raise ModelsError(f"{path} is a file; name a folder for the models")
    lock = FileLock(path / ".lock", blocking=False)
    with writing(path):
        path.mkdir(parents=True, exist_ok=True)
        try:
            lock.acquire()
        except Timeout:
            raise ModelsError(f"another run is training {path}; wait for it, or choose another --out") from None
    try:
        yield
    finally:
        lock.release()


def open_run(path: Path, wanted: Manifest[Any], members: list[GridMember], replace: bool) -> Folder[Any]:
    """The run to go on with, or a new one. A replacement grows beside the old run, under a manifest of its own."""
    if not (path / MANIFEST).exists():
        return Folder(path, wanted)
    if not replace:
        stored = Folder.open(path)
        if (differs := difference(stored.manifest, wanted, members)) is None:
            return stored
        if any(member.bits for member in stored.manifest.members):
            raise ModelsError(f"{path} holds a different run, with {differs}; choose another --out, or pass --replace")
        stored.delete_arrays()
        return Folder(path, wanted)
    for stored in stored_runs(path, replace):
        if difference(stored.manifest, wanted, members) is None:
            return stored
    with suppress(ModelsError), writing(path):
        abandoned = Folder.open(path, NEXT_MANIFEST)
        (path / NEXT_MANIFEST).unlink()
        abandoned.delete_arrays()
    return Folder(path, wanted, NEXT_MANIFEST)


def take_over(folder: Folder[Any]) -> None:
    """Let a replacement take the old run's place, if it is whole."""
    if folder.manifest_name != NEXT_MANIFEST:
        return
    for member in folder.manifest.members:
        if member.status in ("unfinished", "diverged", "crashed"):
            mend = "change it or leave it out, and " * (member.status == "diverged")
            raise TrainingError(
                f"the old run stays in {folder.path}, as the new one's {member.name} is {member.status}; "
                f"{mend}the same command goes on with the new one"
            )
    old = None
    with writing(folder.path):
        try:
            old = Folder.open(folder.path)
        except ModelsError:
            rename_over(folder.path / MANIFEST, folder.path / UNREADABLE_MANIFEST)
        rename_over(folder.path / NEXT_MANIFEST, folder.path / MANIFEST)
    folder.manifest_name = MANIFEST
    if old:
        old.delete_arrays()


def _is_sound(folder: Folder[Any]) -> bool:
    with suppress(ModelsError):
        folder.verify([member for member in folder.manifest.members if member.bits is not None])
        return True
    return False


def _claim(path: Path) -> bool:
    with writing(path):
        path.parent.mkdir(exist_ok=True)
        with suppress(FileExistsError):
            path.mkdir()
            return True
    return False
