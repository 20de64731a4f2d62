import io
import json

import pytest
from conftest import run
from hypothesis import given
from hypothesis import strategies as st
from rich.cells import cell_len
from rich.console import Console

from stoicgen import Ensemble
from stoicgen.display.heat_map import inspection_view
from stoicgen.generation.results import Inspection, Surprisal
from stoicgen.notebook import html_table


def drawn(text, bits, width=80, **options):
    console = Console(file=io.StringIO(), width=width, markup=False, **options)
    console.print(inspection_view(Inspection([*map(Surprisal, text, bits)], {"gru": {" ": 0.5, "\n": 0.25}}), width))
    return console.file.getvalue()


def test_inspect_shows_the_surprise_and_what_comes_next(pattern_run):
    text = "The old cat often barks"
    expected = Ensemble.load(pattern_run).inspect(text)
    found = json.loads(run("inspect", "-", "--models", pattern_run, "--json", stdin=text + "\n").stdout)
    assert [each["bits"] for each in found["characters"]] == pytest.approx([each.bits for each in expected.characters])
    above, below, *rest = run("inspect", text, "--models", pattern_run).stdout.splitlines()
    assert above == text
    assert below[text.index("ften") :].startswith("·····")
    assert set(below[text.index("barks") :]) != {"·"}
    assert [line.split()[:2] for line in rest[-3:]] == [[name, "␣"] for name in expected.next]


def test_the_bits_stand_under_their_characters_in_any_script():
    lines = drawn("a漢\u0301\x1b\nb", [0.9, 3.9, 9.9, 10, 1, 2]).splitlines()
    assert lines[:4] == ["a漢◌\u0301␛↵", "·3 9!1", "b", "2"]
    assert lines[-1].split() == ["gru", "␣", "50.0%", "↵", "25.0%"]
    assert "48;5;160mb" in drawn("ab", [0, 9], force_terminal=True, color_system="256", no_color=False)


@given(st.text("ab 漢", min_size=1, max_size=120), st.integers(20, 40))
def test_wrapping_loses_no_character(text, width):
    lines = drawn(text, [5] * len(text), width).partition("\n\nUnder")[0].split("\n")
    assert "".join(lines[::2]) == text
    assert "".join(lines[1::2]).count("5") == len(text)
    assert max(map(cell_len, lines)) <= width


def test_a_notebook_table_keeps_text_as_text():
    table = html_table(["<b>", "bits"], [["<script>", 2 / 3]])
    assert all(part in table for part in ("&lt;b&gt;", "&lt;script&gt;", ">0.667<"))
