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
    keep_addresses: reading.KeepAddresses = False,
    as_json: options.Json = False,
) -> None:
    """Measure bits a character on a text, cleaned as training would clean it."""
    from stoicgen.text.corpus import Corpus

    with options.open_ensemble(models, members) as ensemble:
        kind = ensemble.manifest.kind
        corpus = Corpus.read(file, kind=kind, encoding=encoding, column=column, keep_addresses=keep_addresses)
        reading.announce(corpus)
        result = ensemble.evaluate(corpus.text)
    if as_json:
        options.write_json(asdict(result))
        return
    members_alone = "".join(f"{bits:.4f}  {name}\n" for name, bits in result.members.items())
    write_result(
        f"{result.bits_per_char:.4f}  bits/char together, on {result.characters:,} characters\n{members_alone}"
    )
