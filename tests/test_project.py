"""The package as it is installed, and the examples as the docs give them."""

import os
import re
import runpy
import subprocess
import sys
import zipfile
from pathlib import Path

import yaml
from conftest import ROOT, TINY_GRID, pattern_text

from stoicgen import Grid


def blocks(page, language):
    return re.findall(rf"```{language}\n(.*?)```", (ROOT / page).read_text(), re.DOTALL)


def test_the_library_examples_run_as_a_script_with_no_main_guard():
    Path("corpus").mkdir()
    Path("corpus/text.txt").write_text(pattern_text())
    Path("grid.yaml").write_text(yaml.safe_dump(TINY_GRID))
    Path("script.py").write_text("print('started')\n" + "\n".join(blocks("docs/library.md", "python")))
    result = subprocess.run([sys.executable, "script.py"], capture_output=True, text=True, timeout=200)
    assert (result.returncode, result.stderr) == (0, "")
    assert result.stdout.startswith("started\nFrom")
    assert result.stdout.count("started\n") == 1


def test_the_grids_in_the_docs_are_valid():
    assert [len(Grid.from_dict(yaml.safe_load(block)).members) for block in blocks("docs/grids.md", "yaml")] == [5]


def test_made_files_are_current():
    for path, text in runpy.run_path(str(ROOT / "scripts/regenerate.py"))["made_files"]().items():
        if path.name != "grid.yaml":  # which is the user's to edit
            assert path.read_text() == text, "run scripts/regenerate.py"


def test_a_wheel_holds_all_that_it_needs(tmp_path):
    subprocess.run([sys.executable, "-m", "hatchling", "build", "-t", "wheel", "-d", tmp_path], cwd=ROOT, check=True)
    zipfile.ZipFile(next(tmp_path.glob("*.whl"))).extractall("site")
    script = (
        "import stoicgen as s; from stoicgen import bundled; text = s.Ensemble.load().generate('So', 1).text; "
        "print(s.__file__, len(s.Grid.read().members), bundled.EXAMPLE.exists(), text)"
    )
    output = subprocess.check_output([sys.executable, "-c", script], env=os.environ | {"PYTHONPATH": "site"}, text=True)
    assert output.startswith(f"{tmp_path / 'site/stoicgen/__init__.py'} 4 True So")
