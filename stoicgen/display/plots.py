"""Figures, drawn with no window."""

import warnings
from collections.abc import Sequence

from matplotlib.figure import Figure

from stoicgen.translation.results import AttentionMap

CELL_INCHES = 0.26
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
