from pathlib import Path
from typing import Annotated

from typer import Option

from stoicgen.cli import options
from stoicgen.display.terminal import console, write_line
from stoicgen.errors import UsageError


def report(
    models: Annotated[
        list[str] | None,
        Option(metavar="DIR", help="Repeat it to compare runs. Default: the newest in ./models, or bundled."),
    ] = None,
    html: Annotated[Path | None, Option(metavar="FILE", help="Also write a page, with curves and samples.")] = None,
    as_json: options.Json = False,
) -> None:
    """Show what a models folder holds, or compare several."""
    from stoicgen.report.report import Report
    from stoicgen.report.tables import comparison, sections
    from stoicgen.store.runs import BUNDLED, newest_run

    if html and (html.is_dir() or not html.parent.is_dir()):
        raise UsageError(f"--html is {html}; expected a file, in a folder that exists")
    found = Report.of(*models or [newest_run(None) or BUNDLED])
    if as_json:
        options.write_json(found.as_dict())
    else:
        for run in found.runs:
            console(stderr=False).print(*(part for table in sections(run) for part in (table, "")))
        if len(found.runs) > 1:
            console(stderr=False).print(comparison(found.runs))
    if html:
        html.write_text(found.html(), encoding="utf-8")
        write_line(f"wrote {html}")
