import json
import re
import shutil
from pathlib import Path

from conftest import run

from stoicgen import Report


def test_report_shows_what_a_folder_holds():
    shown = run("report", env={"COLUMNS": "80"}).stdout
    assert all(part in shown for part in ("bundled", "marcus", "deep-lstm", "2x240", "240x960", "bits/char", "adds"))
    assert max(map(len, shown.splitlines())) <= 80


def test_what_a_member_adds_is_what_the_mixture_loses_without_it(pattern_run):
    (found,) = json.loads(run("report", "--models", pattern_run, "--json").stdout)
    gru, lstm = found["members"]
    folder = Report.of(pattern_run).runs[0].folder
    assert abs(gru["gain"] - (lstm["bits"] - found["bits"])) < 1e-4
    weights = folder.read_weights(folder.manifest.members[1])
    assert lstm["parameters"] == sum(array.size for name, array in weights.items() if name != "validation")


def test_the_page_compares_runs_and_needs_no_other_file(pattern_run, reversal_run):
    shutil.copytree(pattern_run, "<i>run")
    result = run("report", "--models", "<i>run", "--models", reversal_run, "--html", "report.html")
    assert "don't compare" in " ".join(result.stdout.split())
    page = Path("report.html").read_text()
    assert all(part in page for part in ("&lt;i&gt;run", "Comparison", "Standings", "BLEU", "often", "decoder looked"))
    assert "<i>" not in page
    assert re.findall(r'(?:src|href)="(\w+)', page) == ["data"] * 5
