from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from typer import Option

from stoicgen.cli import options
from stoicgen.display.terminal import console, write_line
from stoicgen.errors import UsageError

if TYPE_CHECKING:
    from stoicgen import Report


def report(
    models: Annotated[
        list[str] | None,
        Option(metavar="DIR", help="Repeat it to compare runs. Default: the newest in ./models, or bundled."),
    ] = None,
    html: Annotated[Path | None, Option(metavar="FILE", help="Also write a page, with curves and samples.")] = None,
    ablation: Annotated[
        bool, Option("--ablation", help="Measure what the ensemble, scoring, feeding back and the search each add.")
    ] = False,
    rounds: Annotated[int, Option(metavar="N", help="For the page's standings, and each step of --ablation.")] = 100,
    as_json: options.Json = False,
) -> None:
    """Show what a models folder holds, or compare several."""
    from stoicgen.outputs import write_output
    from stoicgen.report.report import Report
    from stoicgen.store.runs import BUNDLED, newest_run

    if html and (html.is_dir() or not html.parent.is_dir()):
        raise UsageError(f"--html is {html}; expected a file, in a folder that exists")
    if ablation:
        write_line(f"writing {rounds} rounds for each step of the ablation")
    found = Report.of(*models or [newest_run(None, write_line) or BUNDLED], ablation=ablation, rounds=rounds)
    if as_json:
        options.write_json(found.as_dict())
    else:
        _show(found)
    if html:
        write_line("making the page")
        write_output(html, found.html(), _corpus_files(found, html))
        write_line(f"wrote {html}")


def _show(found: "Report") -> None:
    from rich.table import Table

    from stoicgen.report.tables import comparison, sections

    out = console(stderr=False)
    for part in [*(part for run in found.runs for part in sections(run, out.width)), *comparison(found.runs)]:
        if isinstance(part, Table):
            # Rich would wrap these to the table's width, however narrow.
            title, caption, part.title, part.caption = part.title, part.caption, None, None
            for each, style in ((title, "bold"), (part, None), (caption, "dim")):
                if each:
                    out.print(each, style=style)
        else:
            out.print(part)
        out.print()


def _corpus_files(found: "Report", html: Path) -> list[Path]:
    """A book in HTML is a page too, and only its name tells that the models learned from it."""
    from stoicgen.report.page import TITLE

    works = {work.name for run in found.runs for work in getattr(run.manifest, "works", ())}
    return [html] if html.stem in works and html.is_file() and TITLE.encode() not in html.read_bytes() else []
