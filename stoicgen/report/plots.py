"""Figures, drawn with no window."""

import warnings
from collections.abc import Sequence
from typing import Any

from matplotlib.figure import Figure

from stoicgen.display.cells import loss_scale, setting_text
from stoicgen.report.summary import loss_unit
from stoicgen.store.manifest import Manifest
from stoicgen.translation.results import AttentionMap

CELL_INCHES, ROW_INCHES = 0.26, 0.19
WIDTH = 4.2  # inches: two side by side on a desktop, and still legible on a phone
MOST_CURVES, LONGEST_LABEL = 10, 30


class QuietFigure(Figure):
    """A character that the font lacks is drawn as a box, with no warning."""

    def savefig(self, *arguments: Any, **options: Any) -> None:
        with warnings.catch_warnings():
            warnings.filterwarnings("ignore", "(Glyph .* missing from|Matplotlib currently does not support)")
            super().savefig(*arguments, **options)


def attention_figure(maps: Sequence[AttentionMap]) -> Figure:
    heights = [CELL_INCHES * len(each.target) + 1.3 for each in maps]
    width = CELL_INCHES * max(len(each.source) for each in maps) + 1.8
    figure = QuietFigure((width, sum(heights)), layout="constrained")
    for axes, each in zip(figure.subplots(len(maps), squeeze=False, height_ratios=heights)[:, 0], maps, strict=True):
        axes.imshow(each.weights, cmap="Blues", vmin=0)
        axes.set_anchor("W")
        axes.xaxis.tick_top()
        axes.set_xticks(
            range(len(each.source)), each.source, rotation=60, ha="left", rotation_mode="anchor", parse_math=False
        )
        axes.set_yticks(range(len(each.target)), each.target, parse_math=False)
        axes.tick_params(length=0)
    return figure


def curves_figures(manifest: Manifest[Any]) -> list[Figure]:
    """The best members' loss on training data, and on held-out data, on one scale."""
    members, figures = manifest.best_first[:MOST_CURVES], []
    names = [_label(member.name) for member in members]
    columns = 2 if max(map(len, names)) <= 18 else 1
    for data, title in {"training": "training data", "validation": "held-out data"}.items():
        figure = QuietFigure((WIDTH, 2.9 + ROW_INCHES * len(members) / columns), layout="constrained")
        axes = figure.subplots()
        for member in members:
            history = member.standing.history
            losses = [getattr(point, f"{data}_bits") * loss_scale(manifest) for point in history]
            axes.plot([point.seconds for point in history], losses, marker=".", markersize=4)
        axes.set(title=title, xlabel="seconds of training", ylabel=f"{loss_unit(manifest)} (lower is better)")
        axes.grid(alpha=0.25)
        figure.legend(axes.lines, names, loc="outside lower center", ncols=columns, fontsize="small", frameon=False)
        figures.append(figure)
    bounds = [bound for figure in figures for bound in figure.axes[0].get_ylim()]
    for figure in figures:
        figure.axes[0].set_ylim(min(bounds), max(bounds))
    return list(figures)


def setting_figure(manifest: Manifest[Any], setting: str) -> Figure:
    """A named row for each member, in a group for each of the setting's values. The best group is first."""
    groups: dict[str, list[tuple[str, float]]] = {}
    for member in manifest.best_first:
        heading = f"{setting}: {_label(setting_text(getattr(member.spec, setting)))}"
        groups.setdefault(heading, []).append((_label(member.name), (member.bits or 0) * loss_scale(manifest)))
    figure = QuietFigure((WIDTH, 0.7 + ROW_INCHES * (len(groups) + len(manifest.best_first))), layout="constrained")
    axes, row = figure.subplots(), 0
    labels: dict[int, str] = {}
    for heading, members in groups.items():
        rows = range(row + 1, row + 1 + len(members))
        dots = axes.plot([loss for _, loss in members], rows, "o", markersize=5)[0]
        style = {"color": dots.get_color(), "size": "small", "weight": "bold", "va": "center", "parse_math": False}
        axes.text(0.02, row, heading, style, transform=axes.get_yaxis_transform())
        labels |= dict(zip(rows, (name for name, _ in members), strict=True))
        row = rows.stop
    axes.set_yticks([*labels], [*labels.values()], size="small")
    axes.set(ylim=(row - 0.3, -0.7), xlabel=f"held-out {loss_unit(manifest)} (lower is better)")
    axes.xaxis.label.set(size="small", x=1, horizontalalignment="right")
    axes.ticklabel_format(axis="x", useOffset=False)
    axes.locator_params(axis="x", nbins=4)
    axes.margins(x=0.1)
    axes.grid(alpha=0.25)
    return figure


def _label(text: str) -> str:
    half = LONGEST_LABEL // 2
    return text if len(text) <= LONGEST_LABEL else f"{text[: half - 1]}…{text[-half:]}"
