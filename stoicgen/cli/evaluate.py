from dataclasses import asdict
from pathlib import Path
from typing import Annotated

from typer import Argument

from stoicgen.cli import options, reading
from stoicgen.display.terminal import write_result


def evaluate(
    file: Annotated[Path, Argument(metavar="FILE", help="Text that the models have not seen; - is standard input.")],
    models: options.Models = None,
    members: options.Members = None,
    encoding: reading.Encoding = None,
    column: reading.Column = None,
    as_json: options.Json = False,
) -> None:
    """Measure bits a character on a text, cleaned as training would clean it."""
    from stoicgen.text.corpus import Corpus

    with options.open_ensemble(models, members) as ensemble:
        corpus = Corpus.read(file, kind=ensemble.manifest.kind, encoding=encoding, column=column)
        reading.announce(corpus)
        result = ensemble.evaluate(corpus.text)
    if as_json:
        options.write_json(asdict(result))
        return
    members_alone = "".join(f"{bits:.4f}  {name}\n" for name, bits in result.members.items())
    write_result(
        f"{result.bits_per_char:.4f}  bits/char together, on {result.characters:,} characters\n{members_alone}"
    )
