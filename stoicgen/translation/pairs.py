"""Sentences with their translations."""

import hashlib
import reprlib
from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass, field, replace
from numbers import Integral
from os import PathLike
from pathlib import Path
from typing import Any, Self

from stoicgen.errors import CorpusError, UsageError
from stoicgen.notebook import html_table
from stoicgen.translation.brief import Brief
from stoicgen.translation.lines import read_lines, read_one_file, tidy
from stoicgen.translation.pair_rows import Columns, column_names, read_pair_rows
from stoicgen.translation.pair_tables import read_pair_table

Pair = tuple[str, str]
Paths = str | PathLike[str] | Iterable[str | PathLike[str]]
SHOWN = 5  # pairs, in a notebook


@dataclass(frozen=True, repr=False)
class Pairs(Brief):
    rows: tuple[Pair, ...] = field(repr=False)  # source, target
    name: str = "pairs"
    notes: tuple[str, ...] = ()  # what was guessed or skipped on the way

    def _repr_html_(self) -> str:
        more = [(f"and {len(self) - SHOWN:,} more", "")] if len(self) > SHOWN else []
        return html_table(["source", "target"], [*self.rows[:SHOWN], *more])

    @classmethod
    def read(cls, path: Paths, *, columns: Columns = (), encoding: str | None = None) -> Self:
        """From TSV or CSV; plain, .gz or .zip; or a list of such files. `columns` names or numbers the two sides."""
        paths, rows = _paths(path), []
        notes: list[str] = []
        skipped: Counter[str] = Counter()
        for each in paths:
            name, text = read_one_file(each, encoding)
            rows += read_pair_table(text, name, column_names(columns), notes, skipped)
        return cls._of(rows, paths[0].name.split(".")[0], ", ".join(map(str, paths)), notes, skipped)

    @classmethod
    def read_aligned(cls, source: Paths, target: Paths, encoding: str | None = None) -> Self:
        """From two files, where each line of one translates the same line of the other; or two lists of such files."""
        sources, targets = _paths(source), _paths(target)
        if len(sources) != len(targets):
            raise UsageError(f"there are {len(sources)} source files and {len(targets)} target files; they must match")
        rows = [row for files in zip(sources, targets, strict=True) for row in _aligned(*files, encoding)]
        names = [part for path in (sources[0], targets[0]) for part in path.name.split(".")]
        name = "-".join(part for part in dict.fromkeys(names) if part not in ("txt", "gz", "zip"))
        return cls._of(rows, name, " and ".join(map(str, sources + targets)), [], Counter())

    @classmethod
    def from_rows(cls, rows: Iterable[Any], name: str = "pairs", *, columns: Columns = ()) -> Self:
        """From tuples, lists or dicts, a dict of translations, or a data frame. `columns` is as for `read`."""
        notes: list[str] = []
        skipped: Counter[str] = Counter()
        return cls._of(read_pair_rows(rows, name, column_names(columns), notes, skipped), name, name, notes, skipped)

    @classmethod
    def _of(cls, rows: Iterable[Pair], name: str, origin: str, notes: list[str], skipped: Counter[str]) -> Self:
        kept = []
        for source, target in rows:
            source, target = tidy(source), tidy(target)
            if any(map(str.isalnum, source)) and any(map(str.isalnum, target)):
                kept.append((source, target))
            elif source or target:
                skipped["with no words on one side"] += 1
        if not kept:
            raise CorpusError(f"no sentence pairs in {origin}")
        notes += [f"{origin}: skipped {count:,} pair(s) {why}" for why, count in skipped.items() if count]
        return cls(tuple(kept), name, tuple(notes))

    def __len__(self) -> int:
        return len(self.rows)

    def reversed(self) -> Self:
        return replace(self, rows=tuple(row[::-1] for row in self.rows), name=f"{self.name}-reversed")

    def limited(self, max_pairs: int | None = None, max_words: int | None = None) -> Self:
        """The first `max_pairs` of those that have at most `max_words` on each side."""
        if not all(each is None or (isinstance(each, Integral) and each > 0) for each in (max_pairs, max_words)):
            raise UsageError("max-pairs and max-words must be whole numbers, 1 or more")
        short = [row for row in self.rows if not max_words or all(side.count(" ") < max_words for side in row)]
        if not short:
            raise CorpusError(f"every pair has more than {max_words} words on one side; raise --max-words")
        counts = {
            f"over {max_words} words long": len(self) - len(short),
            f"after the first {max_pairs or 0:,}": len(short[max_pairs:]) if max_pairs else 0,
        }
        notes = (f"skipped {count:,} pair(s) {why}" for why, count in counts.items() if count)
        return replace(self, rows=tuple(short[:max_pairs]), notes=(*self.notes, *notes))


def _paths(given: Paths) -> list[Path]:
    paths = list(given) if isinstance(given, Iterable) and not isinstance(given, str) else [given]
    if not paths or not all(isinstance(path, str | PathLike) for path in paths):
        raise UsageError(f"expected a path or a list of paths, but got {reprlib.repr(given)}; for rows, use from_rows")
    return [Path(path).expanduser() for path in paths]


def _aligned(source: Path, target: Path, encoding: str | None) -> Iterable[Pair]:
    sides = [list(read_lines(path, encoding)) for path in (source, target)]
    for lines, other in zip(sides, sides[::-1], strict=True):
        while len(lines) > len(other) and not lines[-1].strip():
            lines.pop()
    if len(sides[0]) != len(sides[1]):
        raise CorpusError(
            f"{source} has {len(sides[0]):,} lines and {target} has {len(sides[1]):,}; they must match line by line"
        )
    return zip(*sides, strict=True)


def checksum(*sets: Iterable[Pair]) -> str:
    texts = ("".join(f"{source}\t{target}\n" for source, target in rows) for rows in sets)
    return hashlib.sha256("\0".join(texts).encode()).hexdigest()
