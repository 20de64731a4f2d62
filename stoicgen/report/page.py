"""A report as one HTML file."""

import base64
import io
from collections.abc import Iterator
from html import escape
from pathlib import Path

import matplotlib
from matplotlib.figure import Figure
from rich.table import Table

from stoicgen.display.leaderboard import standings_board
from stoicgen.errors import WishError
from stoicgen.generation.ensemble import Ensemble
from stoicgen.report.plots import attention_figure, curves_figure, settings_figure
from stoicgen.report.report import RunReport
from stoicgen.report.tables import comparison, sections
from stoicgen.translation.translator import Translator

STYLE = Path(__file__).with_name("report.css")
SAMPLE_ROUNDS, SAMPLE_SEED, MOST_EXAMPLES = 10, 1, 4


def page(runs: list[RunReport]) -> str:
    parts = [_table(comparison(runs))] if len(runs) > 1 else []
    parts += [f"<section>{''.join(_run(run))}</section>" for run in runs]
    return (
        '<!doctype html><html lang="en"><meta charset="utf-8">'
        '<meta name="viewport" content="width=device-width, initial-scale=1">'
        f"<title>Training report</title><style>{STYLE.read_text()}</style>"
        f"<main><h1>Training report</h1>{''.join(parts)}</main></html>\n"
    )


def _run(run: RunReport) -> Iterator[str]:
    manifest = run.folder.manifest
    facts, *tables, shapes = sections(run)
    yield _table(facts, "h2")
    yield from map(_table, tables)
    if manifest.usable_members:
        if run.varied_settings:
            yield _image(settings_figure(manifest, run.varied_settings), "Each setting against held-out loss")
        yield "<h3>Curves</h3>" + _image(curves_figure(manifest), "Training and validation loss over time")
        yield from _sample(run) if manifest.task == "characters" else _translations(run)
    yield _table(shapes)


def _sample(run: RunReport) -> Iterator[str]:
    yield f"<h3>Sample</h3><p class=note>generate -n {SAMPLE_ROUNDS} --random-seed {SAMPLE_SEED}</p>"
    try:
        generation = Ensemble.load(run.folder.path).generate(sentences=SAMPLE_ROUNDS, random_seed=SAMPLE_SEED)
    except WishError as error:
        yield f"<p>{escape(str(error))}</p>"
        return
    yield f"<blockquote dir=auto>{escape(generation.text)}</blockquote>{_table(standings_board(generation))}"


def _translations(run: RunReport) -> Iterator[str]:
    translator = Translator(run.folder)
    yield "<h3>Held-out examples</h3>"
    for each in translator.translations(translator.manifest.examples[:MOST_EXAMPLES]):
        yield f"<blockquote dir=auto>{escape(each.source)}\n→ {escape(each.text)}</blockquote>"
        if translator.has_attention and (maps := translator.attention(each.source)):
            yield _image(attention_figure(maps[:1]), "Where the decoder looked as it wrote each token")


def _table(table: Table, heading: str = "h3") -> str:
    def row(tag: str, cells: tuple[object, ...]) -> str:
        aligned = zip(table.columns, cells, strict=True)
        return "<tr>" + "".join(
            f"<{tag} class={column.justify}>{escape(str(cell))}</{tag}>" for column, cell in aligned
        )

    head = row("th", tuple(column.header for column in table.columns)) if table.show_header else ""
    body = "".join(row("td", cells) for cells in zip(*(column.cells for column in table.columns), strict=True))
    note = f"<p class=note>{escape(str(table.caption))}</p>" if table.caption else ""
    return f"<{heading}>{escape(str(table.title))}</{heading}><div class=wide><table>{head}{body}</table></div>{note}"


def _image(figure: Figure, description: str) -> str:
    drawing = io.BytesIO()
    with matplotlib.rc_context({"svg.fonttype": "none"}):  # the browser has fonts for more scripts
        figure.savefig(drawing, format="svg")
    return f'<img alt="{description}" src="data:image/svg+xml;base64,{base64.b64encode(drawing.getvalue()).decode()}">'
