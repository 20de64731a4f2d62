"""The two columns of sentences in a TSV or CSV file."""

import re
from collections import Counter
from collections.abc import Sequence

from stoicgen.errors import CorpusError
from stoicgen.text.headers import SAMPLE_ROWS, SIDE_HEADING, split_header, usual_width
from stoicgen.text.tables import delimiter_of, read_rows, unfenced
from stoicgen.translation.lines import split_lines

TARGET_HEADINGS = ("target", "tgt", "trg")
SOURCE_HEADINGS = ("source", "src")
SPREADSHEET = re.compile(r'(?:(?: *"(?:[^"]++|"")*+"|[^"\t\n]*+)(?:[\t\n]|\Z))*+')
MISSHAPEN = "with too many or too few cells"


def read_pair_table(
    text: str, name: str, columns: Sequence[str], notes: list[str], skipped: Counter[str]
) -> list[tuple[str, str]]:
    rows = _rows(text, name)
    width = usual_width(rows)
    if width < 2:
        raise CorpusError(f"{name} has no pairs; expected a sentence, a TAB or comma, and its translation on each line")
    header, rows = split_header(rows, columns, name, notes)
    header = [cell.casefold() for cell in header]
    source, target = _named(columns, header, width, name) if columns else _guessed(rows, header, width, name)
    # A row that lacks only a later column is whole; one with a cell too many could be split anywhere.
    whole = [row for row in rows if len(row) > max(source, target) and not any(map(str.strip, row[width:]))]
    skipped[MISSHAPEN] += len(rows) - len(whole)
    return [(row[source], row[target]) for row in whole]


def _rows(text: str, name: str) -> list[list[str]]:
    if (delimiter := delimiter_of(text, name)) != "\t":
        return read_rows(text, name, delimiter)
    # Between TABs, quotation marks are text; unless a spreadsheet put them there, round every cell that has one.
    whole = "\n".join(line.rstrip("\r") for line in split_lines(unfenced(text)) if line.strip())
    if '"' in whole and SPREADSHEET.fullmatch(whole):
        return read_rows(whole, name, delimiter)
    return [line.split("\t") for line in whole.split("\n")]


def _named(columns: Sequence[str], header: list[str], width: int, name: str) -> list[int]:
    known = {str(index + 1): index for index in range(width)} | {heading: at for at, heading in enumerate(header)}
    if len(set(columns)) != 2 or any(each.casefold() not in known for each in columns):
        raise CorpusError(f'--columns is "{",".join(columns)}"; expected two of {", ".join(known)}, which {name} has')
    return [known[each.casefold()] for each in columns]


def _guessed(rows: list[list[str]], header: list[str], width: int, name: str) -> list[int]:
    """The two columns that hold writing: not numbers, one same label, or Tatoeba's attribution."""

    def holds_sentences(column: int) -> bool:
        cells = [row[column].strip() for row in rows[:SAMPLE_ROWS] if column < len(row)]
        written = [cell for cell in cells if any(map(str.isalpha, cell)) and not cell.startswith("CC-BY")]
        return 2 * len(written) > len(cells) and len(set(written)) > min(3, len(cells) // 10)

    headed = [index for index, cell in enumerate(header) if SIDE_HEADING.fullmatch(cell)]
    found = [0, 1] if width == 2 else headed if len(headed) == 2 else list(filter(holds_sentences, range(width)))
    if len(found) != 2:
        raise CorpusError(f"{name} has {len(found)} columns of text; choose two with --columns, such as --columns 1,2")
    is_swapped = (
        header and header[found[0]].startswith(TARGET_HEADINGS) and header[found[1]].startswith(SOURCE_HEADINGS)
    )
    return found[::-1] if is_swapped else found
