"""The column of a table that holds its writing."""

import re
from collections.abc import Iterable
from dataclasses import dataclass, field

from stoicgen.errors import CorpusError
from stoicgen.text.decoding import NotTextError
from stoicgen.text.headers import is_heading, is_writing, listed
from stoicgen.text.readers.cells import plain_text
from stoicgen.text.readers.document import Document, Message

SENDER = re.compile(r"(sender|author|speaker|from|user|screen)[ _]?(name)?", re.IGNORECASE)


@dataclass
class Table:
    name: str
    columns: dict[str, list[str]] = field(default_factory=dict)
    senders: dict[str, list[str | None]] = field(default_factory=dict)  # of each cell, by column

    def messages(self, heading: str) -> Iterable[Message]:
        return zip(self.columns[heading], self.senders[heading], strict=True)

    def document(self, column: str | None, notes: list[str]) -> Document:
        """The column with that name or number, or else the only one that holds writing."""
        heading = self._plausible() if column is None else self._find(column)
        if len(self.columns) > 1:
            notes.append(f'{self.name}: read column "{heading}"')
        return Document.of_messages(self.name, ((plain_text(cell), sender) for cell, sender in self.messages(heading)))

    def _find(self, column: str) -> str:
        numbered = {str(number): heading for number, heading in enumerate(self.columns, 1)}
        known = numbered | {heading.casefold(): heading for heading in self.columns}
        if column.strip().casefold() not in known:
            raise CorpusError(f'{self.name} has no column "{column}"; it has {listed(self.columns)}')
        return known[column.strip().casefold()]

    def _plausible(self) -> str:
        has_text = any(map(is_heading, self.columns))
        others = [heading for heading in self.columns if not (has_text and SENDER.fullmatch(heading))]
        sizes = {heading: _writing(self.columns[heading]) for heading in others}
        most = max(sizes.values(), default=0)
        if not most:
            found = f"no column of text among {listed(self.columns)}" if any(self.columns.values()) else "no rows"
            raise NotTextError(f"{self.name}: {found}")
        plausible = [heading for heading, size in sizes.items() if size >= most / 4]
        if len(plausible) > 1:
            raise CorpusError(f"{self.name} has several columns of text, {listed(plausible)}; choose with --column")
        return plausible[0]


def _writing(cells: list[str]) -> int:
    """Characters of writing in a sample of a column. Repeats count once, so that labels count for little."""
    return sum(len(text) for text in map(plain_text, set(cells[:: len(cells) // 1000 + 1])) if is_writing(text))
