import shlex
from pathlib import Path
from typing import Annotated

from typer import Option

from stoicgen.cli import options
from stoicgen.display.terminal import write_line, write_result


def export(
    out: Annotated[Path, Option(metavar="DIR", help="The folder to write. Files of your own are never replaced.")],
    models: options.Models = None,
    members: options.Members = None,
    voice: Annotated[
        str | None, Option(metavar="NAME", help="Write in this voice. Default: none in particular.")
    ] = None,
) -> None:
    """Write models as ONNX, with JavaScript and a page that run them."""
    from stoicgen.export.files import export_model
    from stoicgen.store.runs import BUNDLED, newest_run

    if models is None:
        models = newest_run("characters", write_line) or BUNDLED
        write_line(f"using {'the bundled ensemble' if models == BUNDLED else models}")
    result = export_model(models, out, members=options.split_commas(members), voice=voice)
    for name, size in result.sizes.items():
        write_result(f"{size / 1000:>8,.0f} kB  {out / name}\n")
    for name in result.kept:
        write_line(f"kept {out / name}, since you have edited it; delete it to get a new one")
    lacks = "may repeat items of your list" if result.kind == "items" else "will misspell, ramble and perhaps copy"
    write_line(f"It samples plainly, which suits names best. With no search or scoring, it {lacks}.")
    write_line(f"to try it: python -m http.server --bind 127.0.0.1 --directory {shlex.quote(str(out))}")
