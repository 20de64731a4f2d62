from pathlib import Path
from typing import Annotated

from typer import Argument

from stoicgen.cli.reading import Column, Encoding, KeepAddresses, Kind
from stoicgen.display.terminal import write_line, write_result


def read(
    paths: Annotated[list[Path], Argument(metavar="PATH...", help="Files, folders or archives; - is standard input.")],
    kind: Kind = None,
    encoding: Encoding = None,
    column: Column = None,
    keep_addresses: KeepAddresses = False,
) -> None:
    """Print text as training will see it."""
    from stoicgen.text.corpus import Corpus

    corpus = Corpus.read(*paths, kind=kind, encoding=encoding, column=column, keep_addresses=keep_addresses)
    for note in corpus.notes:
        write_line(note)
    write_result(corpus.text)
