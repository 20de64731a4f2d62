"""CSV and TSV."""

import re

from stoicgen.errors import CorpusError
from stoicgen.text.headers import SAMPLE_ROWS, is_heading, is_writing, split_header, usual_width
from stoicgen.text.kinds import guess_kind
from stoicgen.text.readers import discord
from stoicgen.text.readers.document import Document
from stoicgen.text.readers.table import SENDER, Table
from stoicgen.text.tables import NO_DELIMITER, SAMPLE_CHARACTERS, delimiter_of, header_delimiter, read_rows

ONE_COLUMN = re.compile(r'(?:(?:"(?:[^"]++|"")*+" *|[^"\r\n]++)(?:\r\n?|\n|\Z))++\s*')
QUOTED = re.compile(r'"(?:[^"]++|"")*+"')


def read(text: str, name: str, column: str | None, notes: list[str], delimiter: str | None = None) -> Document:
    delimiter = delimiter or delimiter_of(text, name)
    rows = read_rows(text, name, delimiter)
    if delimiter == "," and column is None and _commas_are_punctuation(text, rows):
        rows = read_rows(text, name, NO_DELIMITER)
    width = usual_width(rows)
    header_notes: list[str] = []
    header, rows = split_header(rows, [column] if column else [], name, header_notes)
    for row in rows:
        if any(map(str.strip, row[width:])):
            shown = "a tab" if delimiter == "\t" else f'"{delimiter}"'
            raise CorpusError(
                f'{name}: the row that starts "{row[0][:40]}" has more than {width} cells; '
                f"put quotation marks round text that holds {shown}"
            )
    table = _table(name, header, rows, width)
    if column is None and (export := discord.read_table(table)):
        return export
    notes += header_notes
    return table.document(column, notes)


def read_unlabelled(text: str, name: str, column: str | None, notes: list[str]) -> Document | None:
    """A table under another ending, known by its header or by a spreadsheet's quoting."""
    first, _, rest = text[:SAMPLE_CHARACTERS].partition("\n")
    if (delimiter := header_delimiter(text, column)) and f"{delimiter} " not in first:
        return read(text, name, column, notes, delimiter)
    has_header = is_heading(first) or first.strip() == column
    is_quoted = '"' in text and bool(ONE_COLUMN.fullmatch(text))
    if is_quoted and not has_header:
        # A spreadsheet quotes every cell that has a comma, and doubles the marks inside.
        bare = QUOTED.sub("", text)
        is_quoted = "," not in bare and ('""' in text or ("," in text and not bare.isspace()))
    if is_quoted or (has_header and rest[:1].strip() and guess_kind(rest) == "items"):
        return read(text, name, column, notes, NO_DELIMITER)
    return None


def _commas_are_punctuation(text: str, rows: list[list[str]]) -> bool:
    """As in a list of sentences that no spreadsheet saved: no header, no numbers, and a space after each."""
    return (
        not re.search(r',(?! [^"])', text[:SAMPLE_CHARACTERS].rstrip(", "))
        and header_delimiter(text) is None
        and all(any(map(is_writing, cells)) for cells in zip(*rows[:SAMPLE_ROWS], strict=False))
    )


def _table(name: str, header: list[str], rows: list[list[str]], width: int) -> Table:
    headings = [str(number) for number in range(1, width + 1)]
    for index, cell in enumerate(header[:width]):
        if cell and cell not in headings:
            headings[index] = cell
    columns = {heading: [row[at] if at < len(row) else "" for row in rows] for at, heading in enumerate(headings)}
    names = next((columns[heading] for heading in headings if SENDER.fullmatch(heading)), [""] * len(rows))
    return Table(name, columns, dict.fromkeys(headings, [each or None for each in names]))  # noqa: RUF024
