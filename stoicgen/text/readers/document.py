"""What a reader makes of a file."""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import Self

from stoicgen.text.kinds import Kind

Message = tuple[str, str | None]  # its text, and its sender if that is known


@dataclass(frozen=True)
class Document:
    """Running text; or messages, such as posts and the rows of a table, which never run on into each other."""

    name: str
    text: str
    messages: list[Message] | None = None
    kind: Kind | None = None  # where the markup says so
    source: str | None = None  # the program that exported it

    @classmethod
    def of_messages(cls, name: str, messages: Iterable[Message], source: str | None = None) -> Self:
        filled = [(text.strip(), sender and str(sender)) for text, sender in messages if text.strip()]
        gap = "\n\n" if any("\n" in text for text, _ in filled) else "\n"
        return cls(name, gap.join(text for text, _ in filled), filled, source=source)
