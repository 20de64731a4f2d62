"""The rows of a CSV or TSV file, and the delimiter between their cells."""

import csv
import io
import re
from collections import Counter
from collections.abc import Iterator
from itertools import islice

from stoicgen import limits
from stoicgen.errors import CorpusError
from stoicgen.text.headers import SAMPLE_ROWS, is_heading, names_columns

DELIMITERS = ",;\t|"
NO_DELIMITER = "\x1f"  # splits no row
SAMPLE_CHARACTERS = 100_000
FENCE = re.compile(r"\A```\w*\s|```\s*\Z")  # round a table that was copied from a chat or a forum
DECLARED = re.compile(r"\Asep=(.)(?:\r\n?|\n)")  # Excel's first line
SPACED_END = re.compile(r'" +(?=[\r\n]|\Z)')


def read_rows(text: str, name: str, delimiter: str) -> list[list[str]]:
    """The rows that hold anything."""
    text = SPACED_END.sub('"', DECLARED.sub("", unfenced(text)))
    try:
        return list(_rows(text, delimiter, strict=True))
    except csv.Error as error:
        if delimiter in ",;|":
            raise CorpusError(f"{name}: {error}; look for a quotation mark that is never closed") from None
    # With tabs, or in a single column, quotation marks are often just text.
    return [line.split(delimiter) for line in re.split("\r\n?|\n", text) if line.strip()]


def unfenced(text: str) -> str:
    return FENCE.sub("", text) if "```" in text else text


def delimiter_of(text: str, name: str) -> str:
    """A .tsv has tabs. A .csv has commas, or whatever the spreadsheets of its country put in their place."""
    sample = unfenced(text[:SAMPLE_CHARACTERS])
    if declared := DECLARED.match(sample):
        return declared[1]
    if name.lower().endswith(".tsv"):
        return "\t" if "\t" in sample else header_delimiter(sample) or "\t"
    lines = [line for line in sample.split("\n") if line.strip()][:SAMPLE_ROWS]
    if not name.lower().endswith(".csv") and 2 * sum("\t" in line for line in lines) > len(lines):
        return "\t"

    def regularity(delimiter: str) -> tuple[float, float, bool]:
        """How many rows it splits alike. On a tie, marks before a space, and then commas, are punctuation."""
        rows = list(islice(_rows(sample, delimiter), SAMPLE_ROWS))
        width, count = Counter(map(len, rows)).most_common(1)[0] if rows else (0, 0)
        if width < 2 or (len(rows[0]) == 1 and is_heading(rows[0][0])):
            return 0, 0, False
        return count / len(rows), -sample.count(f"{delimiter} ") / sample.count(delimiter), delimiter != ","

    best = max(DELIMITERS, key=regularity)
    return header_delimiter(sample) or (best if regularity(best)[0] >= 0.55 else NO_DELIMITER)


def header_delimiter(text: str, column: str | None = None) -> str | None:
    """The one that splits the first line into headings, and most other lines into as many cells."""
    for delimiter in DELIMITERS:
        if delimiter in text[:1000].partition("\n")[0]:
            header, *rows = [*islice(_rows(text[:SAMPLE_CHARACTERS], delimiter), SAMPLE_ROWS)] or [[]]
            is_regular = len(header) > 1 and 2 * sum(len(row) == len(header) for row in rows) > len(rows)
            # pandas leaves its first heading empty; other empty cells are a line's indent or its last comma.
            cells = header[delimiter == "," :]
            if (
                is_regular
                and all(0 < len(cell.split()) <= 3 for cell in cells)
                and names_columns(header, [column or ""])
            ):
                return delimiter
    return None


def _rows(text: str, delimiter: str, strict: bool = False) -> Iterator[list[str]]:
    csv.field_size_limit(limits.CORPUS_BYTES)
    reader = csv.reader(io.StringIO(text, newline=""), delimiter=delimiter, strict=strict, skipinitialspace=True)
    return (row for row in reader if any(map(str.strip, row)))
