"""The two sides of rows that a program already holds."""

import reprlib
from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from typing import Any

from stoicgen.errors import CorpusError
from stoicgen.text.headers import SIDE_HEADING, listed
from stoicgen.translation.lines import cell_text
from stoicgen.translation.pair_tables import MISSHAPEN, SOURCE_HEADINGS, TARGET_HEADINGS

Columns = str | Iterable[str | int] | None


def column_names(columns: Columns) -> list[str]:
    if columns is not None and not isinstance(columns, Iterable):
        raise CorpusError(f"columns is {columns}; expected two, such as [1, 2]")
    given = columns.split(",") if isinstance(columns, str) else () if columns is None else columns
    return [str(column).strip() for column in given]


def read_pair_rows(
    rows: Any, name: str, columns: Sequence[str], notes: list[str], skipped: Counter[str]
) -> list[tuple[str, str]]:
    # A data frame or a dict iterates over its keys, which must never be taken for a pair.
    if hasattr(rows, "to_dict") and hasattr(rows, "columns"):
        rows = rows.to_dict("records")
    elif isinstance(rows, Mapping):
        is_by_column = all(isinstance(each, Iterable) and not isinstance(each, str) for each in rows.values())
        rows = [dict(zip(rows, row, strict=True)) for row in _zipped(rows, name)] if is_by_column else rows.items()
    table = list(filter(None, (_cells(row, name) for row in (rows if isinstance(rows, Iterable) else [rows]))))
    if not table:
        return []
    headings = {key: str(key) for key in table[0] if key is not None}
    if isinstance(next(iter(table[0])), int) and _is_header(cells := list(map(cell_text, table[0].values())), columns):
        notes.append(f"{name}: took {listed(cells)} as the header")
        headings = dict(zip(table.pop(0), cells, strict=True))
    sides = _sides(headings, columns, name)
    # csv.DictReader puts the cells that are too many under None.
    whole = [row for row in table if sides[0] in row and sides[1] in row and None not in row]
    whole = [row for row in whole if columns or len(row) <= len(headings)]
    skipped[MISSHAPEN] += len(table) - len(whole)
    return [(cell_text(row[sides[0]]), cell_text(row[sides[1]])) for row in whole]


def _zipped(columns: Mapping[Any, Any], name: str) -> list[tuple[Any, ...]]:
    try:
        return list(zip(*columns.values(), strict=True))
    except ValueError:
        raise CorpusError(f"the columns of {name} differ in length; they must match row by row") from None


def _cells(row: Any, name: str) -> Mapping[Any, Any]:
    if isinstance(row, Mapping):
        return row
    if isinstance(row, str | bytes) or not isinstance(row, Iterable):
        raise CorpusError(f"a row of {name} is {reprlib.repr(row)}; expected a sentence and its translation")
    return dict(enumerate(row, 1))


def _is_header(cells: list[str], columns: Sequence[str]) -> bool:
    return sum(bool(SIDE_HEADING.fullmatch(cell.strip())) or cell in columns for cell in cells) > 1


def _sides(headings: dict[Any, str], columns: Sequence[str], name: str) -> list[Any]:
    """The keys of the source and the target."""
    names = {heading.strip("\ufeff ").casefold(): key for key, heading in headings.items()}
    known = {str(number): key for number, key in enumerate(headings, 1)} | names
    wanted = [column.casefold() for column in columns] or list(names)
    if not columns:
        wanted = wanted if len(wanted) == 2 else list(filter(SIDE_HEADING.fullmatch, wanted))
        if len(wanted) == 2 and wanted[0].startswith(TARGET_HEADINGS) and wanted[1].startswith(SOURCE_HEADINGS):
            wanted.reverse()
    if len(wanted) != 2 or len({known[each] for each in wanted if each in known}) != 2:
        raise CorpusError(f"the rows of {name} have the columns {listed(names)}; choose two with columns=[…]")
    return [known[each] for each in wanted]
