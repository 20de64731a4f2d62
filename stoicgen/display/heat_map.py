"""How surprising each character of a text was, and what comes next."""

from collections.abc import Iterator, Sequence
from statistics import fmean

from rich.cells import cell_len
from rich.console import Group
from rich.table import Table
from rich.text import Text

from stoicgen.display.leaderboard import plain_table
from stoicgen.display.terminal import printable
from stoicgen.generation.results import Inspection, Surprisal

HEAT = {1: "", 2: "black on color(230)", 4: "black on color(222)", 7: "black on color(214)"}  # up to so many bits
HOTTEST = "bright_white on color(160)"
VISIBLE = {"\n": "↵", "\t": "→"}
MOST_EXPECTED = 5


def inspection_view(inspection: Inspection, width: int) -> Group:
    """Under each character stand its bits, so that the map reads without colour too."""
    characters, parts = inspection.characters, list[Text | Table]()
    for line in _lines(characters, width):
        above, below = Text(no_wrap=True), Text(style="dim", no_wrap=True)
        for shown, bits in line:
            above.append(shown, next((style for most, style in HEAT.items() if bits < most), HOTTEST))
            below.append(("·" if bits < 1 else str(int(bits)) if bits < 10 else "!").ljust(cell_len(shown)))
        parts += [above, below]
    if characters:
        mean = fmean(each.bits for each in characters)
        legend = "Under each character are its bits of surprise, rounded down: · is under 1, and ! is 10 or more."
        parts += [Text(f"\n{legend}", "dim"), Text(f"{mean:.2f} bits a character; lower is less surprising.\n")]
    return Group(*parts, _expected(inspection, width))


def _lines(characters: Sequence[Surprisal], width: int) -> Iterator[list[tuple[str, float]]]:
    """Wrapped after a space where there is one."""
    line: list[tuple[str, float]] = []
    used = 0
    for each in characters:
        shown = _shown(each.character)
        if used + cell_len(shown) > width:
            end = max((place for place, (text, _) in enumerate(line, 1) if text == " "), default=len(line))
            yield line[:end]
            line = line[end:]
            used = sum(cell_len(text) for text, _ in line)
        line.append((shown, each.bits))
        used += cell_len(shown)
        if each.character == "\n":
            yield line
            line, used = [], 0
    if line:
        yield line


def _expected(inspection: Inspection, width: int) -> Table:
    count = max(1, min(MOST_EXPECTED, (width - max(map(len, ["contestant", *inspection.next]))) // 9))
    table = plain_table("contestant", "next", *[""] * (count - 1))
    for name, chances in inspection.next.items():
        likeliest = [*chances.items()][:count]
        table.add_row(name, *(f"{_shown(each).replace(' ', '␣')} {chance:5.1%}" for each, chance in likeliest))
    return table


def _shown(character: str) -> str:
    """At least a cell wide: a combining mark gets a circle to stand on."""
    shown = printable(VISIBLE.get(character, character))
    return shown if cell_len(shown) else "◌" + shown * shown.isprintable()
