"""Measure the figures of docs/performance.md, through the command line. Use a quiet machine.

    python scripts/benchmark.py WORK_FOLDER [PART...]

STOICGEN_TEST_DATA names a folder with the saved sites under web/ and the test texts under text/.
"""

import argparse
import json
import math
import os
import random
import shutil
import subprocess
import sys
import threading
import time
from contextlib import suppress
from dataclasses import dataclass
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from statistics import median

import psutil
from blocks import bundled_part, hold_out

from stoicgen import Corpus, Ensemble, Settings, scrape

DATA = Path(os.environ.get("STOICGEN_TEST_DATA", "")).resolve()
SCRIPTS = Path(__file__).resolve().parent


@dataclass
class Run:
    output: str
    seconds: float
    first_output: float
    megabytes: float  # the peak of all its processes together


def stoicgen(*arguments: object) -> Run:
    began, peak = time.perf_counter(), 0
    process = psutil.Popen([sys.executable, "-m", "stoicgen", *map(str, arguments)], stdout=subprocess.PIPE)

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
        sys.exit(f"failed: stoicgen {arguments}")
    return Run(output, time.perf_counter() - began, first_output, peak / 1e6)


def train_and_test(name: str, training: str | Path, test: str, *options: object) -> float:
    if isinstance(training, str):
        training = written(f"{name}.txt", training)
    shutil.rmtree(name, ignore_errors=True)
    run = stoicgen("train", "--corpus", training, "--out", name, *options)
    result = json.loads(stoicgen("eval", written(f"{name}-test.txt", test), "--models", name, "--json").output)
    print(f"{name}: {result}, after {run.seconds:.0f} s and {run.megabytes:.0f} MB")
    return result["bits_per_char"]


def written(name: str, text: str) -> Path:
    Path(name).write_text(text, encoding="utf-8")
    return Path(name)


def stoic_corpus() -> Path:
    class Quiet(SimpleHTTPRequestHandler):
        def log_message(self, *message: object) -> None: ...

    with ThreadingHTTPServer(("127.0.0.1", 0), partial(Quiet, directory=DATA / "web")) as server:
        if not Path("corpus").exists():
            threading.Thread(target=server.serve_forever, daemon=True).start()
            scrape(mirror=f"http://127.0.0.1:{server.server_port}", cache=Path("cache"))
            server.shutdown()
    return Path("corpus")


def speed() -> None:
    command = [sys.executable, SCRIPTS / "classic.py", stoic_corpus() / "letters.txt"]
    classic = json.loads(subprocess.check_output(command, stderr=subprocess.DEVNULL))
    print("classic, characters a second:", {name: round(figure, 1) for name, figure in classic.items()})
    ensemble = Ensemble.load()
    for effort in ("sample", "quick", "normal", "best"):
        began = time.perf_counter()
        text = ensemble.generate(
            sentences=10 if effort == "best" else 40, random_seed=1, settings=Settings(effort)
        ).text
        rate = len(text) / (time.perf_counter() - began)
        ratios = ", ".join(f"{rate / classic[name]:.1f}x {name}" for name in ("eager", "tf.function"))
        print(f"{effort}: {rate:.0f} winning characters a second; {ratios}")
    runs = [stoicgen("generate", "--models", "bundled", "--seed", "From", "-n", 1, "--quiet") for _ in range(11)]
    print(f"first sentence: {median(run.first_output for run in runs):.2f} s, {max(r.megabytes for r in runs):.0f} MB")
    print(f"--help: {median(stoicgen('--help').seconds for _ in range(5)):.2f} s")
    run = stoicgen("eval", stoic_corpus() / "letters.txt", "--models", "bundled")
    print(f"eval of the letters: {run.seconds:.1f} s, {run.megabytes:.0f} MB")


def bundled() -> None:
    _, parts = hold_out(Corpus.read(stoic_corpus()), bundled_part)
    print("bundled:", stoicgen("eval", written("bundled-test.txt", parts["test"]), "--models", "bundled").output)


def shakespeare() -> None:
    text = (DATA / "text/tinyshakespeare.txt").read_text()
    train_and_test("shakespeare", text[:1_003_854], text[1_003_854:], "--kind", "verse", "--minutes", 5)


def stoics() -> None:
    corpus, parts = hold_out(Corpus.read(stoic_corpus()), lambda work, number: "test" if number % 10 == 7 else None)
    folder = shutil.copytree(stoic_corpus(), Path("stoics-text"), dirs_exist_ok=True)
    for work in corpus.works:
        written(f"{folder}/{work.name}.txt", work.text)
    train_and_test("stoics", folder, parts["test"])


def names() -> None:
    lines = (DATA / "text/names.txt").read_text().split()
    random.Random(2027).shuffle(lines)
    bits = train_and_test("names", "\n".join(lines[1000:]), "\n".join(lines[:1000]), "--minutes", 2)
    run = stoicgen("generate", "--models", "names", "-n", 10_000, "--quiet")
    new = set(run.output.split()) - set(lines[1000:])
    print(f"names: {bits * math.log(2):.3f} nats; {len(new)} new in {run.seconds:.1f} s")


def tuning() -> None:
    text = Corpus.read(DATA / "text/pride-and-prejudice.txt").text
    for origin in ("bundled", "scratch"):
        train_and_test(f"from-{origin}", text[:30_000], text[30_000:40_000], "--from", origin, "--minutes", 1)
    print("untouched:", stoicgen("eval", "from-bundled-test.txt", "--models", "bundled").output)


def scale() -> None:
    """On the letters' sentences with their words shuffled, so that nearly every run of words is new."""
    shuffler = random.Random(0)
    paragraphs = [each.split() for each in Corpus.read(stoic_corpus()).text.split("\n\n")]
    for copies in (1, 10, 100):
        with Path("large.txt").open("w", encoding="utf-8") as file:
            for words in paragraphs * copies:
                file.write(" ".join(shuffler.sample(words, len(words))) + "\n\n")
        shutil.rmtree("large", ignore_errors=True)
        # So small a budget leaves only the preparation and the workers' start.
        training = stoicgen("train", "--corpus", "large.txt", "--out", "large", "--epochs", 0.03 / copies)
        writing = stoicgen("generate", "--models", "large", "-n", 1, "--quiet", "--effort", "sample")
        print(
            f"{Path('large.txt').stat().st_size / 1e6:.1f} MB: train {training.seconds:.0f} s and "
            f"{training.megabytes:.0f} MB; generate {writing.first_output:.2f} s and {writing.megabytes:.0f} MB"
        )


PARTS = {part.__name__: part for part in (speed, bundled, shakespeare, stoics, names, tuning, scale)}

if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("folder", type=Path)
    parser.add_argument("parts", nargs="*", metavar="PART", help=f"some of {', '.join(PARTS)}; by default, all")
    arguments = parser.parse_args()
    if not (DATA / "web").is_dir():
        sys.exit("skipped: STOICGEN_TEST_DATA does not name the folder of test data")
    arguments.folder.mkdir(exist_ok=True)
    os.chdir(arguments.folder)
    for name in arguments.parts or PARTS:
        PARTS[name]()
