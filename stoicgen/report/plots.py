"""Figures, drawn with no window."""

import warnings
from collections.abc import Sequence
from typing import Any

from matplotlib.figure import Figure

from stoicgen.display.cells import loss_name, loss_scale, setting_text
from stoicgen.store.manifest import Manifest
from stoicgen.translation.results import AttentionMap

CELL_INCHES = 0.26
MOST_CURVES, MOST_SETTINGS = 10, 6
warnings.filterwarnings("ignore", "(Glyph .* missing from|Matplotlib currently does not support)")  # a box is drawn


def attention_figure(maps: Sequence[AttentionMap]) -> Figure:
    heights = [CELL_INCHES * len(each.target) + 1.3 for each in maps]
    width = CELL_INCHES * max(len(each.source) for each in maps) + 1.8
    figure = Figure((width, sum(heights)), layout="constrained")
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


def curves_figure(manifest: Manifest[Any]) -> Figure:
    """The best members' loss, on training and on held-out data."""
    figure = Figure((8, 3.2), layout="constrained")
    panels = dict(zip(("training", "validation"), figure.subplots(1, 2, sharey=True), strict=True))
    for member in manifest.best_first[:MOST_CURVES]:
        history = member.standing.history
        for data, axes in panels.items():
            losses = [getattr(point, f"{data}_bits") * loss_scale(manifest) for point in history]
            axes.plot([point.seconds for point in history], losses, marker=".", markersize=3, label=member.name)
    for data, axes in panels.items():
        axes.set(title=data, xlabel="seconds of training")
        axes.grid(alpha=0.25)
    panels["training"].set_ylabel(loss_name(manifest))
    panels["validation"].legend(fontsize="small", frameon=False)
    return figure


def settings_figure(manifest: Manifest[Any], settings: Sequence[str]) -> Figure:
    """Each setting against the members' held-out loss."""
    shown, members = settings[:MOST_SETTINGS], manifest.usable_members
    figure = Figure((min(8, 1 + 2.4 * len(shown)), 2.6), layout="constrained")
    panels = figure.subplots(1, len(shown), sharey=True, squeeze=False)[0]
    for axes, setting in zip(panels, shown, strict=True):
        values = [getattr(member.spec, setting) for member in members]
        levels = sorted(
            set(values), key=lambda value: (0, value) if isinstance(value, int | float) else (1, str(value))
        )
        axes.scatter(list(map(levels.index, values)), [(each.bits or 0) * loss_scale(manifest) for each in members])
        axes.set_xticks(
            range(len(levels)), [setting_text(level)[-14:] for level in levels], rotation=30, parse_math=False
        )
        axes.set(title=setting, xlim=(-0.5, len(levels) - 0.5))
        axes.grid(alpha=0.25)
    panels[0].set_ylabel(loss_name(manifest))
    return figure
