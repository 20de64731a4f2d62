"""Each round's candidates, and the standings."""

from os.path import commonprefix

from rich import box
from rich.console import Group
from rich.padding import Padding
from rich.rule import Rule
from rich.table import Table
from rich.text import Text

from stoicgen.display.terminal import printable
from stoicgen.generation.results import Generation, Round

LONGEST_SHOWN = 500  # characters of a candidate, which in the first round includes the whole seed


def plain_table(*left: str, right: tuple[str, ...] = (), title: str | None = None) -> Table:
    table = Table(box=box.SIMPLE_HEAD, show_edge=False, pad_edge=False, padding=(0, 1, 0, 0), title=title)
    table.title_justify = table.caption_justify = "left"
    for heading in left:
        table.add_column(heading, overflow="fold", no_wrap=heading == "contestant")
    for heading in right:
        table.add_column(printable(heading), justify="right", overflow="fold")
    return table


def parts_line(parts: dict[str, float]) -> Text:
    return Text("  ".join(f"{name} {value:.2f}" for name, value in parts.items()), "dim")


def round_board(number: int, round_: Round, numbered: bool = False) -> Group:
    """A rival is shown from where it parts from the winner, and only the parts in which candidates differ."""
    differing = [
        name
        for name in round_.winner.parts
        if len({round(each.parts.get(name, 0), 2) for each in round_.candidates}) > 1 or len(round_.candidates) == 1
    ]
    rows: list[Text | Padding] = []
    for place, candidate in enumerate(round_.candidates, 1):
        has_won = candidate is round_.winner
        shared = 0 if has_won else commonprefix([candidate.text, round_.winner.text]).rfind(" ")  # noqa: RUF071
        hidden = max(shared if shared > 20 else 0, len(candidate.text) - LONGEST_SHOWN)
        text = Text(printable("…" * bool(hidden) + candidate.text[hidden:]), "bold" if has_won else "")
        key = f"{place}. " if numbered else ""
        label = Text(f"{key}{candidate.score:.3f} {candidate.member}", "bold green" if has_won else "cyan")
        parts = parts_line({name: candidate.parts[name] for name in differing if name in candidate.parts})
        rows += [Text("  ").join([label, parts]), Padding(text, (0, 0, 0, len(key) + 6), expand=False)]
    title = f"Round {number}" + (f", guided by {round_.guide}" if round_.guide else "")
    return Group(Rule(Text(printable(title)), align="left", style="dim"), *rows)


def standings_board(generation: Generation) -> Table:
    table = plain_table("contestant", right=("wins", "mean score"), title="Standings")
    for place, standing in enumerate(generation.standings):
        style = "" if place else "bold green"
        table.add_row(standing.member, str(standing.wins), f"{standing.mean_score:.3f}", style=style)
    return table
