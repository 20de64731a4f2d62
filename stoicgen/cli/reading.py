"""Options for reading users' text, and what they lead to."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Literal

from typer import Option

from stoicgen.display.terminal import write_line

if TYPE_CHECKING:
    from stoicgen import Corpus

MOST_NOTES = 20
LAST_NOTES = 4  # those on the whole corpus

Kind = Annotated[
    Literal["prose", "verse", "items"] | None, Option(help="What the text is. By default it is guessed and announced.")
]
Encoding = Annotated[str | None, Option(metavar="NAME", help="The files' encoding. By default it is detected.")]
Column = Annotated[str | None, Option(metavar="NAME", help="The column of CSV, TSV or JSON Lines, by name or number.")]
KeepAddresses = Annotated[
    bool, Option("--keep-addresses", help="Keep e-mail addresses, phone numbers, links and @handles.")
]


def announce(corpus: "Corpus") -> None:
    notes = corpus.notes
    if len(notes) > MOST_NOTES:
        more = f"and {len(notes) - MOST_NOTES:,} more such notes; `stoicgen read` lists them all"
        notes = (*notes[: MOST_NOTES - LAST_NOTES], more, *notes[-LAST_NOTES:])
    for note in notes:
        write_line(note)


def read_text(path: Path, encoding: str | None = None, column: str | None = None) -> str:
    """A file's lines, as they are."""
    from stoicgen.text.files import Finder
    from stoicgen.text.readers.dispatch import read_documents

    return "\n".join(each.text.removesuffix("\n") for each in read_documents(path, Finder(), encoding, column))
