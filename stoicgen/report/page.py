"""A report as one HTML file."""

import base64
import io
from collections.abc import Iterable, Iterator
from html import escape
from pathlib import Path

import matplotlib
from matplotlib.figure import Figure

from stoicgen.display.leaderboard import standings_board
from stoicgen.generation.ensemble import Ensemble
from stoicgen.generation.results import Generation
from stoicgen.report.ablation import RANDOM_SEED, play
from stoicgen.report.markup import note, parts_html, table_html
from stoicgen.report.plots import MOST_CURVES, attention_figure, curves_figures, setting_figure
from stoicgen.report.run import RunReport
from stoicgen.report.summary import standings_summary
from stoicgen.report.tables import comparison, overview, shapes
from stoicgen.report.writing_tables import ablation_tables, samples_table
from stoicgen.translation.translator import Translator

STYLE = Path(__file__).with_name("report.css")
TITLE = "<title>Training report</title>"
SHOWN_ROUNDS, MOST_EXAMPLES, MOST_SAMPLES = 10, 4, 12


def page(runs: list[RunReport], rounds: int) -> str:
    sections = "".join(f"<section>{''.join(_run(run, rounds))}</section>" for run in runs)
    return (
        '<!doctype html><html lang="en"><meta charset="utf-8">'
        '<meta name="viewport" content="width=device-width, initial-scale=1">'
        f"{TITLE}<style>{STYLE.read_text()}</style>"
        f"<main><h1>Training report</h1>{parts_html(comparison(runs))}{sections}</main></html>\n"
    )


def _run(run: RunReport, rounds: int) -> Iterator[str]:
    manifest = run.manifest
    yield parts_html(overview(run))
    if trained := manifest.best_first:
        chosen = [key for key in filter(run.is_chosen, run.varied_settings) if len(trained) > 1]
        yield _images((setting_figure(manifest, key), f"Each member's held-out loss, by {key}") for key in chosen)
        yield "<h3>Curves</h3>" + _images((figure, "Loss over time") for figure in curves_figures(manifest))
        if len(trained) > MOST_CURVES:
            yield note(f"Of the best {MOST_CURVES} members.")
        tables = [table for member in trained[:MOST_CURVES] if (table := samples_table(manifest, member, MOST_SAMPLES))]
        yield parts_html(tables[:1])
        if tables[1:]:
            yield f"<details><summary>What other members wrote</summary>{parts_html(tables[1:])}</details>"
        yield from _contest(run, rounds) if manifest.task == "characters" else _translations(run)
    yield parts_html([*ablation_tables(run), shapes(manifest)])


def _contest(run: RunReport, rounds: int) -> Iterator[str]:
    played = run.ablation.default_rounds if run.ablation else play(Ensemble.load(run.folder.path), rounds)
    yield "<h3>Sample</h3>"
    if not played:
        yield note("These models found nothing new to write.")
        return
    shown, generation = played[:SHOWN_ROUNDS], Generation(played)
    yield note(f"generate -n {len(shown)} --random-seed {RANDOM_SEED}")
    yield f"<blockquote dir=auto>{escape(Generation(shown).text)}</blockquote>"
    standings = standings_board(generation)
    standings.caption = standings_summary(run, generation)
    yield table_html(standings)


def _translations(run: RunReport) -> Iterator[str]:
    translator = Translator(run.folder)
    yield "<h3>Held-out examples</h3>"
    if translator.has_attention:
        yield note("In a map, each row is a token written; the darker a source token, the more attention it had.")
    else:
        yield note("These members have no attention, so there are no maps of it.")
    for each in translator.translations(translator.manifest.examples[:MOST_EXAMPLES]):
        yield f"<blockquote dir=auto>{escape(each.source)}\n→ {escape(each.text)}</blockquote>"
        if maps := translator.attention_maps([each], most=1)[0]:
            yield _images([(attention_figure(maps), "Where the decoder looked as it wrote each token")])


def _images(described: Iterable[tuple[Figure, str]]) -> str:
    images = []
    for figure, description in described:
        drawing = io.BytesIO()
        with matplotlib.rc_context({"svg.fonttype": "none"}):  # the browser has fonts for more scripts
            figure.savefig(drawing, format="svg")
        source = f"data:image/svg+xml;base64,{base64.b64encode(drawing.getvalue()).decode()}"
        images.append(f'<img alt="{escape(description)}" src="{source}">')
    return f"<div class=images>{''.join(images)}</div>"
