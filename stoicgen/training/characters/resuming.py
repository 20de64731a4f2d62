"""Finding the run that a command began, though the bundled models or the default starting point have since changed."""

from contextlib import suppress
from typing import Any

from stoicgen.errors import GridError
from stoicgen.store.folder import Folder
from stoicgen.store.manifest import CharacterManifest, Start
from stoicgen.store.runs import BUNDLED, open_models
from stoicgen.training.characters.base_model import members_to_tune
from stoicgen.training.destination import member_difference
from stoicgen.training.grid import Grid, GridMember

FORMAT_1_BUNDLE = "774dd1"  # format 1 doesn't record how a run's start was asked for, so its base model has to tell


def find_begun_run(
    stored: list[Folder[Any]], corpus_checksum: str, grid: Grid, start: Start
) -> tuple[CharacterManifest, list[GridMember], Folder[CharacterManifest] | None] | None:
    """Its manifest, its members, and its base model if that is still there."""
    runs = [folder.manifest for folder in stored if folder.manifest.corpus_checksum == corpus_checksum]
    # Of two in format 1 that the command could have begun, the one from scratch was asked for by name.
    for run in sorted(runs, key=lambda run: run.origin is None):
        if start in _commands(run) and any(member.bits for member in run.members):
            bundle = open_models(BUNDLED) if run.origin else None
            base = bundle if bundle and bundle.manifest.token == run.origin else None
            with suppress(GridError):
                base_members = base.manifest.usable_members if base else run.members
                members = members_to_tune(base_members, grid) if run.origin else list(grid.members)
                if member_difference(run, members) is None:
                    return run, members, base
    return None


def _commands(run: CharacterManifest) -> set[Start]:
    """The ways of asking for a start that mean this run. One from a folder is known by that folder's run id alone."""
    if run.origin is None:
        return {"scratch", run.start or "default"}
    if run.start in ("default", "bundled") or (run.start is None and run.origin == FORMAT_1_BUNDLE):
        return {"bundled", run.start or "default"}
    return set()
