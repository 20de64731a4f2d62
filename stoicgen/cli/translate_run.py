import io
import sys
from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from stoicgen.cli import options, pair_options, reading
from stoicgen.display.terminal import write_line, write_result
from stoicgen.errors import UsageError

MOST_MAPS = 6


def run(
    file: Annotated[Path, Argument(metavar="[FILE]", help="One sentence a line; - is standard input.")] = Path("-"),
    models: pair_options.Models = None,
    beam: pair_options.Beam = None,
    n_best: Annotated[int, Option(metavar="N", min=1, help="The N best on each line, with TABs between.")] = 1,
    members: options.Members = None,
    attention: Annotated[
        Path | None, Option(metavar="FILE.png", help=f"Draw the attention of the first {MOST_MAPS} sentences.")
    ] = None,
    unwrap: Annotated[bool, Option("--unwrap", help="Take the lines of a hard-wrapped paragraph as one.")] = False,
    encoding: reading.Encoding = None,
    as_json: Annotated[bool, Option("--json", help="Print a line of JSON for each line, with scores.")] = False,
) -> None:
    """Translate, one line out for each line in."""
    from stoicgen.translation.lines import read_lines
    from stoicgen.translation.results import AttentionMap

    translator = pair_options.open_translator(models, members)
    if attention:
        translator.attention("")  # so that members without any are refused before the work
        if attention.suffix.lower() not in (".png", ".svg", ".pdf") or not attention.parent.is_dir():
            raise UsageError(f"--attention is {attention}; expected a .png, .svg or .pdf file, in a folder that exists")
    if str(file) == "-" and sys.stdin.isatty():
        write_line("type a sentence and press Enter; Ctrl-D ends")
    drawn: list[AttentionMap] = []
    translations = translator.translations(read_lines(file, encoding), beam=beam, n_best=n_best, unwrap=unwrap)
    for number, each in enumerate(translations, 1):
        if as_json:
            options.write_json(each.as_dict())
        else:
            write_result("\t".join(alternative.text for alternative in each.alternatives) + "\n")
        for note in each.notes:
            write_line(f"line {number}: {note}")
        if attention and len(drawn) < MOST_MAPS:
            drawn += translator.attention_maps([each], most=MOST_MAPS - len(drawn))[0]
    if attention:
        from stoicgen.outputs import write_output
        from stoicgen.report.plots import attention_figure

        if not drawn:
            raise UsageError("there was no sentence to translate, so there is no attention to draw")
        picture = io.BytesIO()
        attention_figure(drawn).savefig(picture, format=attention.suffix[1:].lower(), dpi=130)
        write_output(attention, picture.getvalue(), [file])
