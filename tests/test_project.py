"""The package as it is installed."""

import os
import runpy
import subprocess
import sys
import zipfile
from pathlib import Path

from conftest import ROOT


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
    assert all(Path("site/stoicgen", name).exists() for name in ("web/page/index.html", "report/report.css"))
    assert output.startswith(f"{tmp_path / 'site/stoicgen/__init__.py'} 4 True So")
