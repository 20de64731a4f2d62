"""What is known of one models folder."""

import re
from dataclasses import dataclass, field
from pathlib import PureWindowsPath  # which splits at either kind of slash
from typing import Any

import numpy as np
from numpy.typing import NDArray

from stoicgen.inference.mixture import best_mixture
from stoicgen.report.ablation import Ablation
from stoicgen.store.folder import VALIDATION, Folder
from stoicgen.store.manifest import Manifest, MemberRecord
from stoicgen.store.members import default_members

BLOCKS = 20  # stretches of the validation data; neighbouring symbols are too alike to count as separate evidence
ABSOLUTE_FOLDERS = re.compile(r"""(?<![\w.:/\\])(?:[A-Za-z]:|~)?[/\\]+(?:[^\s/\\:"'][^/\\:",\n]*[/\\]+)+""")


@dataclass(frozen=True)
class RunReport:
    name: str
    folder: Folder[Any] = field(repr=False)
    gains: dict[str, float] = field(repr=False)  # bits a symbol by which the best mixture is worse without each member
    margin: float | None = field(repr=False)  # how far chance could move the best member's lead, in bits a symbol
    ablation: Ablation | None = field(default=None, repr=False)

    @classmethod
    def of(cls, name: str, folder: Folder[Any], ablation: Ablation | None) -> "RunReport":
        """It takes the folder's manifest as its own, and removes absolute paths from it."""
        active, leaders = default_members(folder), folder.manifest.best_first[:2]
        needed = {member.name: member for member in active + leaders}
        logs = {name: folder.read_weights(member)[VALIDATION] for name, member in needed.items()}
        margin = _margin(*(logs[member.name] for member in leaders)) if len(leaders) == 2 else None
        _drop_paths(folder.manifest)
        return cls(name, folder, _gains({member.name: logs[member.name] for member in active}), margin, ablation)

    @property
    def manifest(self) -> Manifest[Any]:
        manifest: Manifest[Any] = self.folder.manifest
        return manifest

    @property
    def members(self) -> list[MemberRecord[Any]]:
        """The best first, and those with no result last."""
        return self.manifest.best_first + [member for member in self.manifest.members if not member.is_usable]

    @property
    def varied_settings(self) -> list[str]:
        """All in which the members differ, with the grid's own choices first."""
        specs = [member.spec.model_dump() for member in self.members]
        varied = [key for key in (specs[0] if specs else ()) if len({spec[key] for spec in specs}) > 1]
        return sorted(varied, key=lambda key: not self.is_chosen(key))

    def is_chosen(self, setting: str) -> bool:
        """Whether the grid sets it, and not just to tell members apart. The rest are fitted to those."""
        return setting != "random_seed" and any(setting in member.requested for member in self.manifest.members)


def _gains(logs: dict[str, NDArray[np.float16]]) -> dict[str, float]:
    if len(logs) < 2:
        return {}
    _, together = best_mixture(list(logs.values()))
    return {name: best_mixture([logs[other] for other in logs if other != name])[1] - together for name in logs}


def _margin(first: NDArray[np.float16], second: NDArray[np.float16]) -> float | None:
    """Two standard errors of the difference between two members' losses."""
    if len(first) < BLOCKS:
        return None
    leads = [block.mean() for block in np.array_split((first.astype(np.float64) - second) / np.log(2), BLOCKS)]
    return float(2 * np.std(leads, ddof=1) / np.sqrt(BLOCKS))


def _drop_paths(manifest: Manifest[Any]) -> None:
    """A report is for passing on, and a path names its owner."""
    for member in manifest.members:
        member.problem = member.problem and ABSOLUTE_FOLDERS.sub("", member.problem)
        if vectors := getattr(member.spec, "vectors", None):
            member.spec.vectors = PureWindowsPath(vectors).name
        if vectors := member.requested.get("vectors"):
            member.requested["vectors"] = PureWindowsPath(vectors).name
