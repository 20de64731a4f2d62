"""Rewrite the files that are made from others. A test checks that they are current."""

import os
import subprocess
import sys
import tomllib
from pathlib import Path

from typer import Typer

from stoicgen import bundled
from stoicgen.cli import translate
from stoicgen.cli.app import app

ROOT = Path(__file__).resolve().parent.parent


def requirements() -> str:
    dependencies = tomllib.loads((ROOT / "pyproject.toml").read_text())["project"]["dependencies"]
    return "\n".join(["# Made from pyproject.toml by scripts/regenerate.py.", *dependencies, ""])


def names(group: Typer) -> list[str]:
    return [command.name or command.callback.__name__ for command in group.registered_commands]


def commands() -> str:
    sections = ["# Commands\n\nMade from `--help` by `scripts/regenerate.py`.\n"]
    for name in ["", *names(app), *(f"translate {name}" for name in names(translate.app))]:
        asked = [sys.executable, "-m", "stoicgen", *name.split(), "--help"]
        shown = subprocess.check_output(asked, text=True, env=os.environ | {"COLUMNS": "100"})
        sections.append(f"## {name or 'stoicgen'}\n\n```text\n{shown}```\n")
    return "\n".join(sections)


def made_files() -> dict[Path, str]:
    return {
        ROOT / "requirements.txt": requirements(),
        ROOT / "grid.yaml": (bundled.GRIDS / "characters" / "default.yaml").read_text(),
        ROOT / "docs" / "commands.md": commands(),
    }


if __name__ == "__main__":
    for path, text in made_files().items():
        path.write_text(text)
