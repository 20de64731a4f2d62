import base64
import json
import re
import shutil
import subprocess
import sys
from html import escape
from pathlib import Path
from statistics import fmean

import numpy as np
import pytest
from conftest import assert_refused, run

from stoicgen import Ensemble, Report, Settings, UsageError
from stoicgen.generation.results import Candidate, Generation, Round
from stoicgen.report.summary import standings_summary
from stoicgen.store.folder import VALIDATION, Folder
from stoicgen.store.manifest import Point

SETTINGS = {"contexts": "2", "dropout": 0.3, "batch": 7, "window": 9, "momentum": 0.5, "weight_decay": 0.123}


def copied(source, name):
    return Folder.open(shutil.copytree(source, Path(name)))


def big_grid(pattern_run, name="grid"):
    """Twenty members, each a little worse than the last, of which two failed and eight were stopped."""
    folder = copied(pattern_run, name)
    model = folder.manifest.best_first[0]
    weights, members = folder.read_weights(model), []
    for number in range(20):
        member = model.model_copy(deep=True, update={"name": f"m{number}-with-a-long-name", "mixture_weight": 0.1})
        changes = {"learning_rate": [0.01, 0.02, 0.04][number % 3]} | (SETTINGS if number % 2 else {})
        member.spec, member.requested = model.spec.model_copy(update=changes), changes
        member.bits += 0.01 * number
        member.status = "stopped" if number >= 10 else "finished"
        folder.write_weights(member, weights | {VALIDATION: weights[VALIDATION] - np.float16(0.007 * number)})
        members.append(member)
    members[0].standing.history = [
        Point(step=step, seconds=step, symbols=step, training_bits=5 - step / 9, validation_bits=5 - step / 10)
        for step in range(30)
    ]
    for point in members[0].standing.history[::2]:
        point.sample = f"<babble {point.step}>\x1b"
    members[-1].status, members[-1].bits, members[-1].problem = "diverged", None, "its loss became infinite"
    members[-2].status, members[-2].bits = "crashed", None
    members[-2].problem = r"OSError: '/home/Ada King/venv/lib/core.py' and C:\Users\ada\core.dll, at 3/4"
    folder.manifest.members = members
    folder.write_manifest()
    return folder


def drawings(page):
    return [base64.b64decode(each).decode() for each in re.findall(r'base64,([^"]+)', page)]


def test_the_summary_names_the_best_member_and_the_table_is_counted_apart(pattern_run):
    (found,) = json.loads(run("report", "--models", pattern_run, "--json").stdout)
    best, second = sorted(found["members"], key=lambda member: member["bits"])
    assert found["summary"].startswith(f"{best['name']} is best")
    assert f"{best['bits']:.3f} bits/char against {second['bits']:.3f}" in found["summary"]
    assert f"cell {best['spec']['cell']} (not {second['spec']['cell']})" in found["summary"]
    assert second["gain"] == pytest.approx(best["bits"] - found["bits"], abs=1e-4)

    report = Report.of(pattern_run)
    folder = report.runs[0].folder
    weights = folder.read_weights(folder.manifest.best_first[0])
    network = sum(array.size for name, array in weights.items() if not name.startswith((VALIDATION, "contexts")))
    assert (best["parameters"], best["table_parameters"]) == (network + 512 * 16, 512 * 16)
    assert re.search(f">{network:,}</td><td[^>]*>8,192<", report._repr_html_())
    assert len(repr(report) + repr(report.runs)) < 100


def test_a_lead_within_chance_is_called_so(pattern_run):
    folder = big_grid(pattern_run)
    assert "chance" not in Report.of("grid").as_dict()[0]["summary"]
    weights = folder.read_weights(folder.manifest.members[1])
    noise = np.random.default_rng(0).normal(0, 2, len(weights[VALIDATION])).astype(np.float16)
    folder.write_weights(folder.manifest.members[1], weights | {VALIDATION: weights[VALIDATION] + noise - noise.mean()})
    assert "within chance" in Report.of("grid").as_dict()[0]["summary"]


def test_a_big_grid_with_failed_and_stopped_members(pattern_run):
    big_grid(pattern_run)
    result = run("report", "--models", Path("grid").resolve(), "--html", "r.html", "--rounds", 3, env={"COLUMNS": "80"})
    assert result.returncode == 0, result.stderr
    assert max(map(len, result.stdout.splitlines())) <= 80
    page = Path("r.html").read_text(encoding="utf-8")
    for shown, as_shown in ((result.stdout, str), (page, escape)):
        wanted = [*SETTINGS, "learning_rate", "stopped", "became infinite", "lower is better", "'core.py'", "3/4"]
        assert [each for each in [*wanted, "<babble 0>␛", "<babble 28>"] if as_shown(each) not in shown] == []
        assert not re.search(rf"Ada King|Users|\x1b|{re.escape(Path.cwd().name)}", shown)
    assert "Over 3 rounds" in page
    by_rate = next(each for each in drawings(page) if "learning_rate: 0.04" in each)
    assert all(f">m{number}-with-a-long-name<" in by_rate for number in range(18))
    assert "bits/char" in by_rate


def test_a_run_with_no_result_yet(pattern_run):
    folder = copied(pattern_run, "new")
    for member in folder.manifest.members:
        member.bits, member.status = None, "unfinished"
    folder.write_manifest()
    assert "No member has a result yet" in Report.of("new").html()


def test_standings_say_when_they_prove_nothing_or_differ_from_the_ranking(pattern_run):
    (found,) = Report.of(pattern_run).runs
    best, second = (Candidate("", member.name, 0.5, {}) for member in found.manifest.best_first)

    def said(wins, losses):
        rounds = [Round([best, second], "", None, 1)] * wins + [Round([second, best], "", None, 1)] * losses
        return standings_summary(found, Generation(rounds))

    assert re.search("100 rounds.*beyond chance.$", said(65, 35))
    assert re.search("within chance.*trust the ranking", said(45, 55))


def test_the_page_compares_runs_and_needs_no_other_file(pattern_run, reversal_run):
    copied(pattern_run, "<i>run")
    blind = copied(reversal_run, "blind")
    for member in blind.manifest.members:
        member.spec.attention = False
        member.spec.vectors = member.requested["vectors"] = "/home/ada/glove.txt"
    blind.write_manifest()
    report = Report.of("<i>run", reversal_run, "blind", rounds=2)
    comparison, text, translator, without = report.html().split("<section>")
    assert "don&#x27;t compare" in comparison
    assert all(part in text for part in ("&lt;i&gt;run", "Standings", "often"))
    assert all(part in translator for part in ("BLEU", "nats/token", "decoder looked"))
    assert "no attention" in without
    assert "decoder looked" not in without
    assert set(re.findall(r'(?:src|href)="(\w+)', text + translator)) == {"data"}
    assert "<i>" not in comparison + text + report._repr_html_()
    fields = json.dumps(report.as_dict())
    assert '"glove.txt"' in fields
    assert not re.search(r'"/\w', fields)


@pytest.mark.parametrize("name", ["run/manifest.json", "novel.txt", "text.html"])
def test_the_page_never_lands_on_what_it_would_destroy(pattern_run, name):
    copied(pattern_run, "run")
    Path("novel.txt").write_text("My only copy.")
    Path("text.html").write_text("<html>The work that the run is named after.")
    before = Path(name).read_bytes()
    assert_refused(run("report", "--models", "run", "--html", name, "--rounds", 2), name)
    assert Path(name).read_bytes() == before


def test_the_ablation_measures_what_each_step_really_wrote(pattern_run, reversal_run):
    report = Report.of(pattern_run, ablation=True, rounds=8)
    steps = {step["name"]: step for step in report.as_dict()[0]["ablation"]["steps"]}
    assert [*steps] == ["one member", "+ the ensemble", "+ scoring", "+ feeding back", "+ the search"]
    ensemble = Ensemble.load(pattern_run)
    alone = Ensemble.load(pattern_run, members=[ensemble.manifest.best_first[0].name])
    for name, writer, settings in [
        ("one member", alone, Settings(effort="sample", separate=True)),
        ("+ scoring", ensemble, Settings(effort="sample", separate=True)),
        ("+ feeding back", ensemble, Settings(effort="sample")),
        ("+ the search", ensemble, Settings()),
    ]:
        texts = [each.winner.text for each in writer.rounds("", 8, random_seed=1, settings=settings)]
        assert (steps[name]["rounds"], steps[name]["sample"]) == (8, texts[-1])
        assert steps[name]["score"] == pytest.approx(fmean(each.score for each in ensemble.score(texts)))
    assert steps["+ the search"]["real_words"] == 1
    assert all(part in report.html() for part in ("adds, over 8 rounds", "same jury chose"))
    with pytest.raises(UsageError, match="character models"):
        Report.of(reversal_run, ablation=True)


def test_an_ablation_of_one_member_says_what_it_leaves_out(pattern_run):
    folder = copied(pattern_run, "one")
    del folder.manifest.members[1:]
    folder.write_manifest()
    shown = run("report", "--models", "one", "--ablation", "--rounds", 2).stdout
    assert all(part in shown for part in ("only trained member", "+ the search", "no ensemble"))
    assert "+ scoring" not in shown


def test_the_library_changes_no_setting_of_the_process(pattern_run):
    script = f"""
import os, warnings, matplotlib, stoicgen, stoicgen.cli.app
os.environ.pop("ORT_DISABLE_TELEMETRY", None)
before = dict(os.environ), matplotlib.rcParams["svg.fonttype"]
stoicgen.Report.of({str(pattern_run)!r}, rounds=2).html()
assert (os.environ, matplotlib.rcParams["svg.fonttype"]) == before
assert "Glyph" not in str(warnings.filters)
"""
    subprocess.run([sys.executable, "-c", script], check=True)
