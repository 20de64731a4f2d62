"""The examples, as the README and the docs give them."""

import re
import shlex
import shutil
import subprocess
import sys
import zipfile
from pathlib import Path

import pytest
import yaml
from conftest import REVERSAL_GRID, ROOT, SOUNDS, STOICGEN, TINY_GRID, pattern_text, reversals
from runs import FAKE_WORKER

from stoicgen import Grid
from stoicgen.cli.app import app
from stoicgen.training.backends import process

PAGES = [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md"))]
TSV = "".join(f"{source}\t{target}\n" for source, target in reversals(300))


def blocks(language, pages=PAGES):
    return [block for page in pages for block in re.findall(rf"```{language}\n(.*?)```", page.read_text(), re.DOTALL)]


def commands():
    lines = "".join(blocks("sh")).replace("\\\n", "").replace("python3.11 scripts/run.py gen", "stoicgen gen")
    return list(dict.fromkeys(line.split("  #")[0].strip() for line in lines.splitlines() if "stoicgen " in line))


@pytest.fixture
def user_files():
    """A stand-in for each file that an example names."""
    for folder in ("corpus", "pairs", "stoicgen/bundled"):
        Path(folder).mkdir(parents=True)
    shutil.copy(ROOT / "stoicgen/bundled/example.txt", "stoicgen/bundled")
    Path("corpus/text.txt").write_text(pattern_text())
    Path("grid.yaml").write_text(yaml.safe_dump(TINY_GRID | {"epochs": 2}))
    Path("translator.yaml").write_text(yaml.safe_dump(REVERSAL_GRID | {"epochs": 1, "members": [{"layers": 1}]}))
    for name in ("phrases.tsv", "unseen.tsv", "posted.txt"):
        Path(name).write_text(TSV)
    for part, count in {"train": 300, "val": 5, "test": 5}.items():
        for language, lines in zip(("de", "en"), zip(*reversals(count, count), strict=True), strict=True):
            Path(f"pairs/multi30k-{part}.{language}").write_text("\n".join(lines))
    archives = {
        "spa-eng.zip": {"spa.txt": TSV},
        "fra-eng.zip": {"fra.txt": TSV},
        "glove.6B.zip": {"glove.6B.50d.txt": "".join(f"{word} 1 2\n" for word in SOUNDS)},
        "my-novel.epub": {
            "META-INF/container.xml": '<container><rootfile full-path="book.opf"/></container>',
            "book.opf": '<package><item id="a" href="a.xhtml"/><spine><itemref idref="a"/></spine></package>',
            "a.xhtml": f"<html><body><p>{pattern_text()}</p></body></html>",
        },
    }
    for name, files in archives.items():
        with zipfile.ZipFile(name, "w") as archive:
            for path, text in files.items():
                archive.writestr(path, text)


class ReachedError(Exception):
    pass


@pytest.mark.parametrize("command", commands())
def test_a_command_runs(command, user_files, reversal_run, monkeypatch):
    """Those that train, scrape or serve run up to that step, which has tests of its own."""
    if re.match(r"stoicgen (translate train|train|scrape|serve)\b", command):

        def reached(*arguments, **options):
            raise ReachedError

        monkeypatch.setattr(process, "COMMAND", FAKE_WORKER)
        for step in (
            "training.session.Session.run",
            "training.backends.dask.DaskBackend",
            "scraping.scraper.Fetcher",
            "web.server.run_server",
        ):
            monkeypatch.setattr(f"stoicgen.{step}", reached)
        with pytest.raises(ReachedError):
            app(shlex.split(command)[1:], standalone_mode=False)
        return
    shutil.rmtree("stoicgen")
    if "translate" in command:
        shutil.copytree(reversal_run, "models/translator")
    line = command.replace("stoicgen ", f"{shlex.join(STOICGEN)} ").replace("| less", "")
    line += " --rounds 2" * (" report " in line and "--rounds" not in line)
    result = subprocess.run(["bash", "-o", "pipefail", "-c", line], input="1\n", capture_output=True, text=True)
    assert result.returncode == 0, result.stderr
    assert result.stdout.strip()


def test_the_library_examples_run_as_a_script_with_no_main_guard(user_files):
    shutil.rmtree("stoicgen")
    Path("script.py").write_text("print('started')\n" + "\n".join(blocks("python")))
    result = subprocess.run([sys.executable, "script.py"], capture_output=True, text=True, timeout=200)
    assert (result.returncode, result.stderr) == (0, "")
    assert result.stdout.startswith("started\nFrom")
    assert result.stdout.count("started\n") == 1


@pytest.mark.parametrize(("page", "task", "members"), [("grids", "characters", 5), ("translation", "translation", 4)])
def test_the_grids_are_valid(page, task, members):
    (block,) = blocks("yaml", [ROOT / f"docs/{page}.md"])
    assert len(Grid.from_dict(yaml.safe_load(block), task=task).members) == members


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_somewhere(page):
    for path, anchor in re.findall(r"\]\((?!http)([^)#]*)#?([^)]*)\)", page.read_text()):
        headings = re.findall(r"(?m)^#+ (.*)", (page.parent / (path or page.name)).read_text())
        assert not anchor or anchor in [heading.lower().replace(" ", "-") for heading in headings], path
