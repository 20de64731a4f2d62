"""Writing an export's four files. docs/export.md describes them."""

import json
import zlib
from collections.abc import Sequence
from dataclasses import dataclass
from os import PathLike
from pathlib import Path
from typing import Any

from stoicgen.atomic import write_atomically
from stoicgen.errors import UsageError
from stoicgen.export.model import mixture_graph, state_widths
from stoicgen.generation.prompt import voice_index
from stoicgen.notebook import html_table
from stoicgen.store.manifest import CharacterManifest
from stoicgen.store.members import load_members
from stoicgen.store.runs import open_models
from stoicgen.text.alphabet import Alphabet
from stoicgen.text.kinds import Kind
from stoicgen.text.sentences import STOPS
from stoicgen.text.units import UNITS

FORMAT = "stoicgen export 1"
MODEL, DESCRIPTION, EDITABLE = "model.onnx", "model.json", ("stoicgen.js", "index.html")
WEB = Path(__file__).with_name("web")
PASSAGE = 300  # characters of running text, after which a sample looks for an end


@dataclass(frozen=True)
class Export:
    path: Path
    kind: Kind
    members: list[str]
    sizes: dict[str, int]  # in bytes, of each file that was written
    kept: list[str]  # files of an earlier export that have been edited, and so were left alone

    def _repr_html_(self) -> str:
        return html_table(("file", "bytes"), [*self.sizes.items(), *((name, "kept as edited") for name in self.kept)])


def export_model(
    models: str | PathLike[str],
    out: str | PathLike[str],
    *,
    members: Sequence[str] | None = None,
    voice: str | None = None,
) -> Export:
    """Write the members' mixture as ONNX, with a description, a JavaScript module and a page."""
    folder, path = open_models(models), Path(out)
    manifest: CharacterManifest = folder.manifest
    if path.exists() and not path.is_dir():
        raise UsageError(f"{path} is a file; export writes a folder")
    if path.exists() and path.samefile(folder.path):
        raise UsageError(f"{path} is the models folder, which gives away more than an export; name another")
    active, weights = load_members(folder, members)
    row = voice_index(manifest, voice)
    contents = {MODEL: mixture_graph(active, weights, Alphabet(manifest.alphabet), row).serialise()}
    contents |= {name: (WEB / name).read_bytes() for name in EDITABLE}
    description = _describe(manifest, sum(state_widths(active)))
    checksums = {name: zlib.crc32(data) for name, data in contents.items()} | {DESCRIPTION: _checksum(description)}
    contents[DESCRIPTION] = json.dumps(description | {"checksums": checksums}, indent=1).encode() + b"\n"

    kept = _edited_files(path, contents)
    written = {name: data for name, data in contents.items() if name not in kept}
    try:
        path.mkdir(parents=True, exist_ok=True)
        for name, data in written.items():
            write_atomically(path / name, data)
    except OSError as error:
        raise UsageError(f"can't write in {path}: {error.strerror}") from error
    sizes = {name: len(data) for name, data in written.items()}
    return Export(path, manifest.kind, [member.name for member in active], sizes, kept)


def _describe(manifest: CharacterManifest, state_size: int) -> dict[str, Any]:
    """All that a sampler needs, and so no name of a file, a work or a voice."""
    unit, longest = UNITS[manifest.kind], 2 * manifest.habits.long_characters
    return {
        "format": FORMAT,
        "kind": manifest.kind,
        "inputs": {
            "symbols": {"type": "int32", "shape": ["rows"]},
            "state": {"type": "float32", "shape": ["rows", state_size]},
        },
        "outputs": {
            "probabilities": {"type": "float32", "shape": ["rows", len(manifest.alphabet)]},
            "next_state": {"type": "float32", "shape": ["rows", state_size]},
        },
        "prompt": "\n" + unit.lead_in,
        "stops": "\n" + "".join(stop for stop in STOPS if stop in manifest.alphabet and unit.ends_at_stop),
        "min_length": PASSAGE if unit.follows_on else 1,
        "max_length": PASSAGE + min(longest, PASSAGE) if unit.follows_on else max(30, longest),
        "alphabet": list(manifest.alphabet),
    }


def _edited_files(path: Path, contents: dict[str, bytes]) -> list[str]:
    """Only what an export wrote may be replaced. Its page and module are there to be edited, and are then kept."""
    earlier = _earlier_checksums(path / DESCRIPTION)
    edited = []
    for name, data in contents.items():
        file = path / name
        if not file.exists() or (name == DESCRIPTION and earlier):
            continue
        if file.is_file() and zlib.crc32(file.read_bytes()) in (earlier.get(name), zlib.crc32(data)):
            continue
        if not earlier or name not in EDITABLE:
            raise UsageError(f"{file} is not as an export left it, and would be lost; move it, or name another folder")
        edited.append(name)
    return edited


def _earlier_checksums(file: Path) -> dict[str, int]:
    """Empty unless the file is an export's description, unchanged."""
    try:
        description = json.loads(file.read_bytes())
        checksums = dict(description.pop("checksums"))
    except (OSError, ValueError, KeyError, TypeError, AttributeError):
        return {}
    return checksums if checksums.get(DESCRIPTION) == _checksum(description) else {}


def _checksum(description: dict[str, Any]) -> int:
    return zlib.crc32(json.dumps(description).encode())
