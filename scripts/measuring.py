"""What the benchmark's parts share: timed commands, test data, and the peers."""

import json
import os
import shutil
import subprocess
import sys
import threading
import time
import venv
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from typing import Any

import psutil

from stoicgen import scrape

DATA = Path(os.environ.get("STOICGEN_TEST_DATA", "")).resolve()
SCRIPTS = Path(__file__).resolve().parent
SOURCES = {"corpus": ["meditations", "letters"], "stoics": ["all"], "pairs": ["multi30k"]}
PEERS = ["torch==2.13.0", "transformers", "markovify", "numpy"]


@dataclass
class Run:
    output: str
    seconds: float
    first_output: float
    megabytes: float  # the peak of all its processes together

    def __str__(self) -> str:
        return f"{self.seconds:.2f} s, {self.megabytes:.0f} MB"


def python(*arguments: object) -> Run:
    began, peak = time.perf_counter(), 0
    process = psutil.Popen([sys.executable, *map(str, arguments)], stdout=subprocess.PIPE)

    def watch() -> None:
        nonlocal peak
        with suppress(psutil.Error):
            while True:
                peak = max(peak, sum(each.memory_info().rss for each in [process, *process.children()]))
                time.sleep(0.03 if time.perf_counter() - began < 3 else 0.25)

    threading.Thread(target=watch, daemon=True).start()
    first = process.stdout.read(1)
    first_output = time.perf_counter() - began
    output = (first + process.stdout.read()).decode()
    if process.wait():
        sys.exit(f"failed: {arguments}")
    return Run(output, time.perf_counter() - began, first_output, peak / 1e6)


stoicgen = partial(python, "-m", "stoicgen")


def fresh(folder: str) -> str:
    shutil.rmtree(folder, ignore_errors=True)
    return folder


def written(name: str, text: str) -> Path:
    Path(name).write_text(text, encoding="utf-8")
    return Path(name)


@contextmanager
def mirror() -> Iterator[str]:
    class Quiet(SimpleHTTPRequestHandler):
        def log_message(self, *message: object) -> None: ...

    with ThreadingHTTPServer(("127.0.0.1", 0), partial(Quiet, directory=DATA / "web")) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        yield f"http://127.0.0.1:{server.server_port}"
        server.shutdown()


def scraped(folder: str = "corpus") -> Path:
    """The folder corpus has the Meditations and letters, stoics all four works, and pairs Multi30k."""
    if not Path(folder).exists():
        with mirror() as address:
            scrape(SOURCES[folder], folder, mirror=address, cache=Path("cache"))
    return Path(folder)


def peer(*arguments: object) -> Any:
    """Run scripts/peers.py, in an environment of its own in the work folder."""
    if not Path("peers").exists():
        venv.create("peers", with_pip=True)
        subprocess.run(["peers/bin/python", "-m", "pip", "install", "-q", *PEERS], check=True)
    return json.loads(subprocess.check_output(["peers/bin/python", SCRIPTS / "peers.py", *map(str, arguments)]))
