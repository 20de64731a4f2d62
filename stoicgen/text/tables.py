"""One column of CSV, TSV or JSON Lines."""

import csv
import io
import json
import re
from collections import Counter
from dataclasses import dataclass

from stoicgen import limits
from stoicgen.errors import CorpusError
from stoicgen.text.decoding import NotTextError

DELIMITERS = ",;\t|"
SAMPLE_ROWS = 200
FENCE = re.compile(r"\A```\w*\s|```\s*\Z")  # round a table that was copied from a chat or a forum
# A single column has no shape that tells a heading from a value, so only these count as one.
HEADINGS = frozenset(
    "body caption comment content description headline item line lyric message name poem post quote review sentence "
    "text title tweet word".split()
)
NOT_WRITING = re.compile(r"\w+://\S+|\S+@\S+|(?=\S*\d)[\w:.+/-]+|true|false|null|n/a", re.IGNORECASE)


@dataclass(frozen=True)
class Table:
    name: str
    columns: dict[str, list[str]]
    notes: list[str]

    def cells(self, column: str | None) -> list[str]:
        """The filled cells of the column with that name or number, or else of the only one that holds writing."""
        heading = self._plausible() if column is None else self._find(column)
        if len(self.columns) > 1:
            self.notes.append(f'{self.name}: read column "{heading}"')
        return [cell.strip() for cell in self.columns[heading] if cell.strip()]

    def _find(self, column: str) -> str:
        numbered = {str(number): heading for number, heading in enumerate(self.columns, 1)}
        known = numbered | {heading.casefold(): heading for heading in self.columns}
        if column.strip().casefold() not in known:
            raise CorpusError(f'{self.name} has no column "{column}"; it has {_listed(list(self.columns))}')
        return known[column.strip().casefold()]

    def _plausible(self) -> str:
        sizes = {heading: _writing(cells) for heading, cells in self.columns.items()}
        most = max(sizes.values(), default=0)
        if not most:
            found = (
                f"no column of text among {_listed(list(self.columns))}" if any(self.columns.values()) else "no rows"
            )
            raise NotTextError(f"{self.name}: {found}")
        plausible = [heading for heading, size in sizes.items() if size >= most / 4]
        if len(plausible) > 1:
            raise CorpusError(f"{self.name} has several columns of text, {_listed(plausible)}; choose with --column")
        return plausible[0]


def read_rows(text: str, name: str) -> tuple[list[list[str]], str]:
    """The rows that hold anything, and the delimiter between their cells."""
    text = unfenced(text)
    declared = re.match(r"sep=(.)\r?\n", text)  # Excel's first line
    text = text[declared.end() :] if declared else text
    delimiter = declared[1] if declared else _delimiter(text)
    try:
        return _rows(text, delimiter), delimiter
    except csv.Error as error:
        raise CorpusError(f"{name}: {error}; look for a quotation mark that is never closed") from None


def unfenced(text: str) -> str:
    return FENCE.sub("", text)


def read_delimited(text: str, name: str, column: str | None) -> Table:
    rows, delimiter = read_rows(text, name)
    notes = []
    width = usual_width(rows)
    start = _first_table_row(rows, width, column)
    if start:
        notes.append(f'{name}: skipped {start} line(s) above the table, from "{" ".join(rows[0]).strip()[:40]}"')
    rows = rows[start:]
    headings = [str(number) for number in range(1, width + 1)]
    if (
        len(rows) > 2
        and _looks_like_header(rows[1:], also_over_sentences=False)
        and not _has_numbers(rows[0] + rows[1])
    ):
        notes.append(f"{name}: skipped {_listed([cell for cell in rows.pop(0) if cell])}, above the header")
    if rows and (_names_a_column(rows[0], column) or _looks_like_header(rows)):
        notes.append(f"{name}: took {_listed([cell for cell in rows[0] if cell])} as the header")
        for index, cell in enumerate(rows.pop(0)[:width]):
            if cell.strip() and cell.strip() not in headings:
                headings[index] = cell.strip()
    for row in rows:
        if _filled_width(row) > width:
            raise CorpusError(
                f'{name}: the row that starts "{row[0][:40]}" has more than {width} cells; '
                f'put quotation marks round text that holds "{delimiter}"'
            )
    columns = {heading: [row[index] for row in rows if index < len(row)] for index, heading in enumerate(headings)}
    return Table(name, columns, notes)


def read_json_lines(text: str, name: str) -> Table:
    columns: dict[str, list[str]] = {}

    def collect(value: object, path: str) -> None:
        if isinstance(value, str):
            columns.setdefault(path or "text", []).append(value)
        elif isinstance(value, dict):
            for key, inner in value.items():
                collect(inner, f"{path}.{key}" if path else key)
        elif isinstance(value, list):
            for inner in value:
                collect(inner, path)

    decoder, blank = json.JSONDecoder(), re.compile(r"\s*")
    position = 0
    try:
        # Value by value rather than line by line, so that an indented file or one array reads too.
        while (gap := blank.match(text, position)) and gap.end() < len(text):
            value, position = decoder.raw_decode(text, gap.end())
            collect(value, "")
    except json.JSONDecodeError as error:
        raise CorpusError(f"{name}: line {error.lineno} is not JSON ({error.msg})") from None
    except RecursionError:
        raise CorpusError(f"{name}: its JSON is nested too deeply") from None
    return Table(name, columns, [])


def _rows(text: str, delimiter: str) -> list[list[str]]:
    csv.field_size_limit(limits.CORPUS_BYTES)

    def parsed(quoting: int) -> list[list[str]]:
        lines = io.StringIO(text, newline="")
        reader = csv.reader(lines, delimiter=delimiter, quoting=quoting, strict=True, skipinitialspace=True)  # type: ignore[arg-type]
        return [row for row in reader if any(map(str.strip, row))]

    try:
        return parsed(csv.QUOTE_MINIMAL)
    except csv.Error:
        if delimiter in ",;|":
            raise
        return parsed(csv.QUOTE_NONE)  # with tabs, or in a single column, quotation marks are often just text


def _delimiter(text: str) -> str:
    """The character that splits most rows into one same number of cells; for a single column, one that splits none."""

    def regularity(delimiter: str) -> tuple[float, bool, int]:
        lines = io.StringIO(text[:100_000], newline="")
        rows = [row for row in csv.reader(lines, delimiter=delimiter, skipinitialspace=True) if row][:SAMPLE_ROWS]
        width, count = Counter(map(len, rows)).most_common(1)[0] if rows else (0, 0)
        if width < 2 or (len(rows[0]) == 1 and _is_heading(rows[0][0])):
            return 0, False, 0
        return round(count / len(rows), 1), delimiter != ",", width

    csv.field_size_limit(limits.CORPUS_BYTES)
    best = max(DELIMITERS, key=regularity)
    return best if regularity(best)[0] >= 0.6 else "\x1f"


def _filled_width(row: list[str]) -> int:
    return max(index for index, cell in enumerate(row, 1) if cell.strip())


def usual_width(rows: list[list[str]]) -> int:
    return Counter(map(len, rows[:SAMPLE_ROWS])).most_common(1)[0][0] if rows else 1


def _first_table_row(rows: list[list[str]], width: int, column: str | None) -> int:
    """Where the table starts, below any title."""
    filled = [sum(bool(cell.strip()) for cell in row) for row in rows[:SAMPLE_ROWS]]
    usual = Counter(filled).most_common(1)[0][0] if filled else 1
    if width == 1 or usual == 1:
        return next((index for index, row in enumerate(rows[:5]) if _names_a_column(row, column)), 0)
    return next(index for index, count in enumerate(filled) if count > 1 and len(rows[index]) >= width)


def _is_heading(cell: str) -> bool:
    words = re.split(r"[\s_]+", cell.strip().lower())
    return len(words) <= 2 and words[-1].removesuffix("s") in HEADINGS


def _names_a_column(row: list[str], column: str | None) -> bool:
    asked = column.strip().casefold() if column and not column.isdigit() else None
    return any(_is_heading(cell) or cell.strip().casefold() == asked for cell in row)


def _looks_like_header(rows: list[list[str]], also_over_sentences: bool = True) -> bool:
    """Whether the first row differs in kind from those below."""
    for index, cell in enumerate(rows[0]):
        below = [row[index] for row in rows[1:SAMPLE_ROWS] if index < len(row) and row[index].strip()]
        if below and _is_writing(cell):
            over_numbers = not any(map(_is_writing, below))
            over_sentences = " " not in cell.strip() and all(value.count(" ") > 1 for value in below)
            if over_numbers or (over_sentences and also_over_sentences):
                return True
    return False


def _has_numbers(cells: list[str]) -> bool:
    return any(cell.strip() and not _is_writing(cell) for cell in cells)


def _is_writing(cell: str) -> bool:
    return sum(map(str.isalpha, cell)) > len(cell.strip()) / 2 and not NOT_WRITING.fullmatch(cell.strip())


def _writing(cells: list[str]) -> int:
    """Characters of writing in a sample of a column. Repeats count once, so that labels count for little."""
    return sum(len(cell) for cell in set(cells[:: len(cells) // 1000 + 1]) if _is_writing(cell))


def _listed(headings: list[str]) -> str:
    return ", ".join(f'"{heading}"' for heading in headings)
