"""Run stoicgen, or its tests, in a virtual environment that this sets up as needed.

python3.11 scripts/run.py generate --seed "From"
python3.11 scripts/run.py test
"""

import hashlib
import os
import subprocess
import sys
import venv
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
ENVIRONMENT = ROOT / ".venv"
PYTHON = ENVIRONMENT / ("Scripts/python.exe" if os.name == "nt" else "bin/python")


def set_up(extras: str) -> None:
    stamp = ENVIRONMENT / f"installed{extras}"
    wanted = hashlib.sha256((ROOT / "pyproject.toml").read_bytes() + bytes(ROOT)).hexdigest()
    if stamp.exists() and stamp.read_text() == wanted:
        return
    print(f"Installing into {ENVIRONMENT}. This happens once, and takes a few minutes.", file=sys.stderr)
    if not PYTHON.exists():
        venv.create(ENVIRONMENT, with_pip=True)
    for step in (["pip", "install", "-q", "-e", f"{ROOT}{extras}"], ["compileall", "-q", ROOT / "stoicgen"]):
        if subprocess.run([PYTHON, "-m", *step], stdout=sys.stderr).returncode:
            sys.exit("The installation failed; the reason is above.")
    stamp.write_text(wanted)


def main() -> None:
    if sys.version_info < (3, 11):  # noqa: UP036 - nothing has checked the version yet
        sys.exit("stoicgen needs Python 3.11 or later.")
    is_test = sys.argv[1:2] == ["test"]
    set_up("[dev]" if is_test else "")
    if is_test:
        os.chdir(ROOT)
    command = [str(PYTHON), "-m", *(["pytest", *sys.argv[2:]] if is_test else ["stoicgen", *sys.argv[1:]])]
    if os.name == "nt":
        sys.exit(subprocess.run(command).returncode)
    os.execv(PYTHON, command)


if __name__ == "__main__":
    main()
