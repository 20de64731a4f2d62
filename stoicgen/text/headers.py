"""Which of a table's first rows are a title or its header: one guess, for texts and for sentence pairs."""

import re
from collections import Counter
from collections.abc import Iterable, Sequence

from stoicgen.text.sentences import ENDS_SENTENCE

SAMPLE_ROWS = 200
# A heading looks just like a short text, so these are known by name.
TEXT_HEADINGS = frozenset(
    "body caption comment content description headline item line lyric message name poem post quote review sentence "
    "text title tweet word".split()
)
# Some of these are everyday words too, so it takes two to make a header.
SIDE_HEADING = re.compile(
    r"(source|src|input|original|target|tgt|trg|output|translation|reference|text|sentence|arabic|chinese|czech|dutch"
    r"|english|french|german|greek|hindi|italian|japanese|korean|polish|portuguese|russian|spanish|swedish|turkish"
    r"|ukrainian|vietnamese|deutsch|englisch|anglais|ingl.s|espa.ol|fran.ais|en|eng|de|deu|fr|fra|es|spa|it|ita|pt|por"
    r"|ru|rus|zh|ja|nl|vi|vie)([ _-]?(text|words?|sentences?|words/sentences|\d))?",
    re.IGNORECASE,
)
NOT_WRITING = re.compile(r"\w+://\S+|\S+@\S+|(?=\S*\d)[\w:.+/-]+|true|false|null|n/a", re.IGNORECASE | re.ASCII)
Rows = list[list[str]]


def split_header(rows: Rows, asked: Sequence[str], name: str, notes: list[str]) -> tuple[list[str], Rows]:
    """The header, which may be empty, and the rows below it. `asked` has the columns that the user named."""
    start = _first_table_row(rows, asked)
    if start:
        notes.append(f'{name}: skipped {start} line(s) above the table, from "{" ".join(rows[0]).strip()[:40]}"')
    rows = rows[start:]
    if len(rows) > 2 and all(is_writing(cell) for cell in rows[0] + rows[1] if cell.strip()):
        is_upper_level = _is_over_numbers(rows[1:]) or (_count_sides(rows[1]) > 1 and _count_sides(rows[0]) < 2)
        if is_upper_level:
            notes.append(f"{name}: skipped {listed(filter(None, rows.pop(0)))}, above the header")
    if not rows or not (names_columns(rows[0], asked) or _is_over_numbers(rows) or _is_over_sentences(rows)):
        return [], rows
    header = [cell.strip() for cell in rows[0]]
    notes.append(f"{name}: took {listed(filter(None, header))} as the header")
    return header, rows[1:]


def usual_width(rows: Rows) -> int:
    return Counter(map(len, rows[:SAMPLE_ROWS])).most_common(1)[0][0] if rows else 1


def is_heading(cell: str) -> bool:
    words = re.split(r"[\s_]+", cell.strip().lower())
    return len(words) <= 2 and words[-1].removesuffix("s") in TEXT_HEADINGS


def names_columns(row: list[str], asked: Sequence[str]) -> bool:
    names = {each.strip().casefold() for each in asked if each and not each.isdigit()}
    return any(is_heading(cell) or cell.strip().casefold() in names for cell in row) or _count_sides(row) > 1


def is_writing(cell: str) -> bool:
    words = [word for word in cell.split() if "://" not in word]
    return 2 * sum(map(str.isalpha, "".join(words))) > len(" ".join(words)) and not NOT_WRITING.fullmatch(cell.strip())


def listed(headings: Iterable[str]) -> str:
    return ", ".join(f'"{heading}"' for heading in headings)


def _first_table_row(rows: Rows, asked: Sequence[str]) -> int:
    """Where the table starts, below any title."""
    width = usual_width(rows)
    filled = [sum(bool(cell.strip()) for cell in row) for row in rows[:SAMPLE_ROWS]]
    if width == 1 or Counter(filled).most_common(1)[0][0] == 1:
        return next((index for index, row in enumerate(rows[:5]) if _is_header_below(row, rows[:index], asked)), 0)
    return next((index for index, count in enumerate(filled) if count > 1 and len(rows[index]) >= width), 0)


def _is_header_below(row: list[str], above: Rows, asked: Sequence[str]) -> bool:
    """In one column, "Last words" is a title like those above it, where "Words" is a heading."""
    return names_columns(row, asked) and (not above or len(row) > 1 or " " not in row[0].strip() or row[0] in asked)


def _count_sides(row: list[str]) -> int:
    return sum(bool(SIDE_HEADING.fullmatch(cell.strip())) for cell in row)


def _columns(rows: Rows) -> Iterable[tuple[str, list[str]]]:
    """Each cell of the first row that is writing, with the filled cells below it."""
    for index, cell in enumerate(rows[0]):
        below = [row[index].strip() for row in rows[1:SAMPLE_ROWS] if index < len(row) and row[index].strip()]
        if below and is_writing(cell):
            yield cell.strip(), below


def _is_over_numbers(rows: Rows) -> bool:
    return any(not any(map(is_writing, below)) for _, below in _columns(rows))


def _is_over_sentences(rows: Rows) -> bool:
    """One bare word, above cells that all have several, or that nearly all end as sentences do."""
    if any(ENDS_SENTENCE.search(cell.strip()) for cell in rows[0]):
        return False
    return any(
        " " not in cell
        and (
            all(value.count(" ") > 1 for value in below)
            or sum(bool(ENDS_SENTENCE.search(value[-12:])) for value in below) > max(2, 0.9 * len(below))
        )
        for cell, below in _columns(rows)
    )
