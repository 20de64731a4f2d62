"""What models folders hold."""

from dataclasses import dataclass
from os import PathLike
from pathlib import Path
from typing import Any, Self

from stoicgen.errors import UsageError
from stoicgen.generation.ensemble import Ensemble
from stoicgen.report.ablation import ablate
from stoicgen.report.markup import parts_html
from stoicgen.report.run import RunReport
from stoicgen.report.summary import summary
from stoicgen.report.tables import comparison, sections
from stoicgen.store.runs import BUNDLED, open_models

ROUNDS = 100


@dataclass(frozen=True)
class Report:
    runs: list[RunReport]
    rounds: int = ROUNDS  # behind the page's standings, and each step of an ablation

    @classmethod
    def of(cls, *paths: str | PathLike[str], ablation: bool = False, rounds: int = ROUNDS) -> Self:
        """With `ablation`, character models also write, to measure what each idea adds."""
        if rounds < 2:
            raise UsageError(f"rounds is {rounds}; expected 2 or more")
        folders = {str(path): open_models(path, task=None) for path in paths or [BUNDLED]}
        writers = [path for path, folder in folders.items() if ablation and folder.manifest.task == "characters"]
        if ablation and not writers:
            raise UsageError("an ablation is of character models; `stoicgen translate eval` compares a translator's")
        ablations = {path: ablate(Ensemble.load(path), rounds) for path in writers}
        named = zip(_names([*folders]), folders.items(), strict=True)
        return cls([RunReport.of(name, folder, ablations.get(path)) for name, (path, folder) in named], rounds)

    def as_dict(self) -> list[dict[str, Any]]:
        """What `report --json` prints: each manifest, with its members' sizes and gains."""
        reports = []
        for run in self.runs:
            manifest, fields = run.manifest, run.manifest.model_dump(mode="json")
            for member, listed in zip(manifest.members, fields["members"], strict=True):
                listed["shapes"], listed["parameters"] = manifest.shapes(member.spec), manifest.parameters(member.spec)
                listed["table_parameters"] = manifest.table_parameters(member.spec)
                listed["gain"] = run.gains.get(member.name)
            ablation = run.ablation and run.ablation.as_dict()
            reports.append({"models": run.name, "summary": summary(run), **fields, "ablation": ablation})
        return reports

    def html(self) -> str:
        """One page that needs no other file."""
        from stoicgen.report.page import page  # Matplotlib is slow to import

        return page(self.runs, self.rounds)

    def __repr__(self) -> str:
        return f"<Report of {', '.join(run.name for run in self.runs):.200}>"

    def _repr_html_(self) -> str:
        parts = [part for run in self.runs for part in sections(run)]
        return parts_html([*parts, *comparison(self.runs)])


def _names(paths: list[str]) -> list[str]:
    """As they were typed; but of an absolute path, which names its owner, only the folder's own name."""
    names = [Path(path).name if Path(path).is_absolute() else path for path in paths]
    return [f"{name} ({number})" if names.count(name) > 1 else name for number, name in enumerate(names, 1)]
