"""Options that the translation commands share, and what they lead to."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from typer import Option

from stoicgen.cli.options import split_commas
from stoicgen.display.terminal import write_line
from stoicgen.errors import UsageError

if TYPE_CHECKING:
    from stoicgen import Pairs, Translator

PairsFile = Annotated[Path | None, Option(metavar="FILE", help="Pairs in TSV or CSV; plain, .gz or .zip.")]
Source = Annotated[Path | None, Option(metavar="FILE", help="Sentences, one a line.")]
Target = Annotated[Path | None, Option(metavar="FILE", help="Their translations, line by line.")]
Columns = Annotated[list[str] | None, Option(metavar="A,B", help="The two columns of --pairs, by name or number.")]
Reverse = Annotated[bool, Option("--reverse", help="Swap the sides.")]
MaxPairs = Annotated[int | None, Option(metavar="N", min=1, help="Use only the first N pairs.")]
MaxWords = Annotated[int | None, Option(metavar="N", min=1, help="Use only pairs with at most N words on each side.")]
Models = Annotated[str | None, Option(metavar="DIR", help="A translator's folder. Default: the newest in ./models.")]
Beam = Annotated[int | None, Option(metavar="N", min=1, help="The search's width; 1 is greedy. Default: the grid's.")]


def read_pairs(
    files: tuple[Path | None, Path | None, Path | None],
    columns: list[str] | None,
    encoding: str | None,
    reverse: bool,
    limits: tuple[int | None, int | None] = (None, None),
    prefix: str = "--",
) -> "Pairs":
    """The files are of pairs, sources and targets; the limits, of pairs and words."""
    from stoicgen.translation.pairs import Pairs

    table, source, target = files
    if table and not (source or target):
        pairs = Pairs.read(table, columns=split_commas(columns), encoding=encoding)
    elif source and target and not table:
        pairs = Pairs.read_aligned(source, target, encoding)
    else:
        raise UsageError(f"give either {prefix}pairs FILE, or both {prefix}source FILE and {prefix}target FILE")
    pairs = (pairs.reversed() if reverse else pairs).limited(*limits)
    for note in pairs.notes:
        write_line(note)
    return pairs


def open_translator(models: str | None, members: list[str] | None) -> "Translator":
    from stoicgen.store.runs import newest_run
    from stoicgen.translation.translator import Translator

    if models is None:
        if (models := newest_run("translation", write_line)) is None:
            raise UsageError("./models has no translator; name one with --models, or run `stoicgen translate train`")
        write_line(f"using {models}")
    return Translator.load(models, members=split_commas(members))
