"""What models folders hold."""

from dataclasses import dataclass
from os import PathLike
from typing import Any, Self

from stoicgen.inference.mixture import best_mixture
from stoicgen.store.folder import VALIDATION, Folder
from stoicgen.store.runs import BUNDLED, open_models
from stoicgen.store.team import default_members


@dataclass(frozen=True)
class RunReport:
    name: str
    folder: Folder[Any]
    gains: dict[str, float]  # bits a symbol by which the best mixture is worse without each member

    @property
    def varied_settings(self) -> list[str]:
        """Those in which the members differ, with the grid's own choices first."""
        members = self.folder.manifest.usable_members
        specs = [member.spec.model_dump(exclude={"random_seed", "most_epochs"}) for member in members]
        varied = [key for key in (specs[0] if specs else ()) if len({spec[key] for spec in specs}) > 1]
        return sorted(varied, key=lambda key: not any(key in member.requested for member in members))


@dataclass(frozen=True)
class Report:
    runs: list[RunReport]

    @classmethod
    def of(cls, *paths: str | PathLike[str]) -> Self:
        folders = {str(path): open_models(path, task=None) for path in paths or [BUNDLED]}
        return cls([RunReport(name, folder, _gains(folder)) for name, folder in folders.items()])

    def as_dict(self) -> list[dict[str, Any]]:
        """What `report --json` prints: each manifest, with its members' sizes and gains."""
        reports = []
        for run in self.runs:
            manifest = run.folder.manifest
            fields = manifest.model_dump(mode="json")
            for member, listed in zip(manifest.members, fields["members"], strict=True):
                listed["shapes"], listed["parameters"] = manifest.shapes(member.spec), manifest.parameters(member.spec)
                listed["gain"] = run.gains.get(member.name)
            reports.append({"models": run.name, **fields})
        return reports

    def html(self) -> str:
        """One page that needs no other file."""
        from stoicgen.report.page import page

        return page(self.runs)


def _gains(folder: Folder[Any]) -> dict[str, float]:
    team = default_members(folder)
    if len(team) < 2:
        return {}
    logs = {member.name: folder.read_weights(member)[VALIDATION] for member in team}
    _, together = best_mixture(list(logs.values()))
    return {name: best_mixture([logs[other] for other in logs if other != name])[1] - together for name in logs}
