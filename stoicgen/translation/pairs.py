"""Sentences with their translations."""

import hashlib
from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field, replace
from os import PathLike
from pathlib import Path
from typing import Self

from stoicgen.errors import CorpusError, UsageError
from stoicgen.translation.lines import read_lines, read_one_file, tidy
from stoicgen.translation.pair_tables import read_pair_table

Pair = tuple[str, str]


@dataclass(frozen=True)
class Pairs:
    rows: tuple[Pair, ...] = field(repr=False)  # source, target
    name: str = "pairs"
    notes: tuple[str, ...] = ()  # what was guessed or skipped on the way

    @classmethod
    def read(cls, path: str | PathLike[str], *, columns: Sequence[str] = (), encoding: str | None = None) -> Self:
        """From TSV or CSV; plain, .gz or .zip. `columns` names or numbers the source and the target."""
        name, text = read_one_file(Path(path), encoding)
        notes: list[str] = []
        skipped: Counter[str] = Counter()
        rows = read_pair_table(text, name, columns, notes, skipped)
        return cls._of(rows, Path(path).name.split(".")[0], str(path), notes, skipped)

    @classmethod
    def read_aligned(
        cls, source: str | PathLike[str], target: str | PathLike[str], encoding: str | None = None
    ) -> Self:
        """From two files, where each line of one translates the same line of the other."""
        sides = [list(read_lines(Path(path), encoding)) for path in (source, target)]
        for lines, other in zip(sides, sides[::-1], strict=True):
            while len(lines) > len(other) and not lines[-1].strip():
                lines.pop()
        if len(sides[0]) != len(sides[1]):
            raise CorpusError(
                f"{source} has {len(sides[0]):,} lines and {target} has {len(sides[1]):,}; they must match line by line"
            )
        names = [part for path in (source, target) for part in Path(path).name.split(".")]
        name = "-".join(part for part in dict.fromkeys(names) if part not in ("txt", "gz", "zip"))
        return cls._of(zip(*sides, strict=True), name, f"{source} and {target}", [], Counter())

    @classmethod
    def from_rows(cls, rows: Iterable[Pair], name: str = "pairs") -> Self:
        return cls._of(rows, name, name, [], Counter())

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
        if (max_pairs is not None and max_pairs < 1) or (max_words is not None and max_words < 1):
            raise UsageError("max-pairs and max-words must be 1 or more")
        short = [row for row in self.rows if not max_words or all(side.count(" ") < max_words for side in row)]
        if not short:
            raise CorpusError(f"every pair has more than {max_words} words on one side; raise --max-words")
        counts = {
            f"over {max_words} words long": len(self) - len(short),
            f"after the first {max_pairs or 0:,}": len(short[max_pairs:]) if max_pairs else 0,
        }
        notes = (f"skipped {count:,} pair(s) {why}" for why, count in counts.items() if count)
        return replace(self, rows=tuple(short[:max_pairs]), notes=(*self.notes, *notes))


def checksum(*sets: Iterable[Pair]) -> str:
    texts = ("".join(f"{source}\t{target}\n" for source, target in rows) for rows in sets)
    return hashlib.sha256("\0".join(texts).encode()).hexdigest()
