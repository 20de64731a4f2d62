import sys
from typing import Annotated

from typer import Argument, Option

from stoicgen.cli import options
from stoicgen.display.terminal import console


def inspect(
    text: Annotated[str, Argument(metavar="TEXT", help="The text itself; - is standard input.")],
    models: options.Models = None,
    members: options.Members = None,
    voice: Annotated[str | None, Option(metavar="NAME", help="Read it in this voice. Default: none.")] = None,
    as_json: options.Json = False,
) -> None:
    """Show how surprising each character is, and what comes next."""
    if text == "-":
        from stoicgen.text.decoding import decode

        # After a file's last newline, the members would only expect a new paragraph.
        text = decode(sys.stdin.buffer.read(), "standard input").rstrip("\r\n")
    with options.open_ensemble(models, members) as ensemble:
        inspection = ensemble.inspect(text, voice)
    if as_json:
        options.write_json(inspection.as_dict())
        return
    from stoicgen.display.heat_map import inspection_view

    console(stderr=False).print(inspection_view(inspection, console(stderr=False).width))
