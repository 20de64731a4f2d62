"""The record, kept beside scraped works, of where each came from."""

import json
from dataclasses import asdict, dataclass
from pathlib import Path

from stoicgen.atomic import write_atomically
from stoicgen.errors import CorpusError

RECORD = ".sources.json"


@dataclass(frozen=True)
class Provenance:
    title: str
    address: str
    translator: str | None
    licence: str
    voice: str | None
    sha256: str


def read_record(folder: Path) -> dict[str, Provenance]:
    """By file name."""
    path = folder / RECORD
    if not path.is_file():
        return {}
    try:
        return {name: Provenance(**entry) for name, entry in json.loads(path.read_bytes()).items()}
    except (ValueError, TypeError, AttributeError) as error:
        raise CorpusError(f"{path} is damaged ({error}); delete it and scrape again") from None


def write_record(folder: Path, record: dict[str, Provenance]) -> None:
    entries = {name: asdict(entry) for name, entry in sorted(record.items())}
    write_atomically(folder / RECORD, json.dumps(entries, indent=2, ensure_ascii=False).encode() + b"\n")
