"""Tables of what the models wrote: as they trained, and in an ablation."""

from typing import Any

from rich.table import Table

from stoicgen.display.cells import clock, loss
from stoicgen.display.leaderboard import plain_table
from stoicgen.display.terminal import printable
from stoicgen.report.run import RunReport
from stoicgen.report.summary import loss_unit
from stoicgen.store.manifest import Manifest, MemberRecord

MEANINGS = {
    "score": "the jury's, from 0 to 1, with two standard errors; higher is better. It favours the steps in which that"
    " same jury chose, so read the other columns too.",
    "real words": "those that the corpus has; higher is better. The search writes no others.",
    "new pairs": "pairs of words that the step had not used before; higher is more varied.",
    "bits/char": "of the texts in order, to the members themselves; lower is more predictable, which is not always"
    " better.",
    "words": "in each text.",
}


def samples_table(manifest: Manifest[Any], member: MemberRecord[Any], most: int) -> Table | None:
    points = [point for point in member.standing.history if point.sample is not None]
    if not points:
        return None
    if len(points) > most:
        # Most changes early on, so the places grow further apart.
        spare = len(points) - most
        points = [points[place + round(spare * (place / (most - 1)) ** 2)] for place in range(most)]
    table = plain_table("time", loss_unit(manifest), "sample", title=f"What {member.name} wrote as it learned")
    for point in points:
        table.add_row(clock(point.seconds), loss(manifest, point.validation_bits), _one_line(point.sample or ""))
    return table


def ablation_tables(run: RunReport) -> list[Table | str]:
    if run.ablation is None:
        return []
    steps = run.ablation.steps
    columns = {
        "score": [f"{step.score:.3f} ±{step.margin:.3f}" for step in steps],
        "real words": [_share(step.real_words) for step in steps],
        "new pairs": [_share(step.new_pairs) for step in steps],
        "bits/char": [f"{step.bits_per_char:.3f}" for step in steps],
        "words": [f"{step.words:.1f}" for step in steps],
    }
    columns = {heading: cells for heading, cells in columns.items() if set(cells) != {"-"}}
    figures = plain_table("step", right=tuple(columns), title=f"What each idea adds, over {run.ablation.rounds} rounds")
    examples = plain_table("step", "method, and its last text")
    for step, *cells in zip(steps, *columns.values(), strict=True):
        figures.add_row(step.name, *cells)
        examples.add_row(step.name, f"{step.method}:\n{_one_line(step.sample)}")
    figures.caption = "\n".join([*(f"{heading}: {MEANINGS[heading]}" for heading in columns), *run.ablation.notes])
    return [figures, examples]


def _share(value: float | None) -> str:
    return "-" if value is None else f"{value:.1%}"


def _one_line(text: str) -> str:
    return printable(" / ".join(filter(None, text.split("\n"))))
