"""The benchmark's parts that measure time and memory."""

import json
import math
import os
import random
import subprocess
import sys
import time
from pathlib import Path
from statistics import median

from measuring import DATA, SCRIPTS, fresh, mirror, peer, python, scraped, stoicgen, written

from stoicgen import Corpus, Ensemble, Grid, Settings, Trainer
from stoicgen.text.sentences import split_sentences

EFFORTS = {"sample": 150, "quick": 80, "normal": 60, "best": 10}  # and the sentences that each is timed on


def writing() -> None:
    command = [sys.executable, SCRIPTS / "classic.py", scraped() / "letters.txt"]
    peers = json.loads(subprocess.check_output(command, stderr=subprocess.DEVNULL))
    peers["markovify"] = peer("markov", scraped() / "letters.txt")["characters"]
    print("the classic recipe and markovify, characters a second:", {name: round(peers[name], 1) for name in peers})
    ensemble = Ensemble.load()
    for effort, sentences in EFFORTS.items():
        began = time.perf_counter()
        text = ensemble.generate(sentences=sentences, random_seed=1, settings=Settings(effort)).text
        rate = len(text) / (time.perf_counter() - began)
        ratios = ", ".join(f"{rate / peers[name]:.3g}x {name}" for name in ("eager", "tf.function", "markovify"))
        print(
            f"{effort}: {len(text) / rate / sentences:.3f} s a round, {rate:.0f} winning characters a second; {ratios}"
        )
    runs = [stoicgen("generate", "--models", "bundled", "--seed", "From", "-n", 1, "--quiet") for _ in range(15)]
    print(f"first sentence: {median(run.first_output for run in runs):.2f} s, {max(r.megabytes for r in runs):.0f} MB")
    print(f"--help: {median(stoicgen('--help').seconds for _ in range(5)):.2f} s")


def guide() -> None:
    ensemble = Ensemble.load()
    ensemble.load_guide()
    for name, settings in (("guided", Settings(guide=True)), ("on a topic", Settings(topic="grief"))):
        began = time.perf_counter()
        ensemble.generate(sentences=20, random_seed=1, settings=settings)
        print(f"{name}: {(time.perf_counter() - began) / 20:.2f} s a round")
    runs = [stoicgen("generate", "--models", "bundled", "--topic", "grief", "-n", 1, "--quiet") for _ in range(5)]
    print(f"first sentence: {median(run.first_output for run in runs):.2f} s, {max(r.megabytes for r in runs):.0f} MB")


def training() -> None:
    """A member's seconds include its compiling, validation and checkpoints; PyTorch's are of bare steps."""
    grid = Grid.from_dict({"minutes": 1, "defaults": {"units": 208, "batch": 64}, "members": [{"random_seed": [1, 2]}]})
    members = Trainer(Corpus.read(scraped()), grid).train(fresh("training")).manifest.members
    ours = sum(member.standing.symbols / member.standing.seconds for member in members)
    ratios = (
        f"{ours / theirs:.2f}x PyTorch's {theirs:,.0f} in {kind}"
        for kind, theirs in peer("pytorch", "training/manifest.json").items()
    )
    share = 3 * operations(Ensemble.load("training")) / len(members) * ours / peer("products")["operations"]
    print(f"training: {ours:,.0f} characters a second; {'; '.join(ratios)}; {share:.0%} of the product rate")


def operations(ensemble: Ensemble) -> int:
    """In all members' products, for one character."""
    shapes = [ensemble.manifest.shapes(member.spec) for member in ensemble.manifest.active_members]
    return sum(2 * math.prod(shape) for each in shapes for name, shape in each.items() if name.endswith("kernel"))


def both_ways(label: str, arguments: list[object], call: str) -> float:
    """Time a command and its library call, each as a whole process. Gives the command's seconds."""
    command = stoicgen(*arguments)
    print(f"{label}: command {command}; library {python('-c', f'from stoicgen import {call}')}", flush=True)
    return command.seconds


def reading() -> None:
    os.environ["XDG_CACHE_HOME"] = str(Path(fresh("user-cache")).resolve())
    with mirror() as address:
        for source in ("meditations", "all"):
            arguments = ["scrape", source, "--mirror", address, "--refresh", "--out", "scraped"]
            both_ways(
                f"scrape {source}",
                arguments,
                f"scrape; scrape([{source!r}], 'scraped', mirror={address!r}, refresh=True)",
            )
    for path in (DATA / "text/die-verwandlung.txt", DATA / "text/hong-lou-meng.txt", "scraped"):
        both_ways(f"read {Path(path).name}", ["read", path], f"Corpus; Corpus.read({str(path)!r})")


def scoring() -> None:
    limit, each = peer("products")["operations"], operations(Ensemble.load())
    print(f"the machine's product rate: {limit / 1e9:.0f} GFLOP/s")
    text = Corpus.read(DATA / "text/pride-and-prejudice.txt", scraped()).text
    for size in (1_000, 1_000_000):
        path = written("lines.txt", "\n".join(line for line in split_sentences(text[:size]) if len(line) < 2_000))
        for name, call in (("eval", "evaluate(open('lines.txt').read())"), ("score", "score(open('lines.txt'))")):
            arguments = [name, path, "--models", "bundled"]
            seconds = both_ways(f"{name} of {size:,} characters", arguments, f"Ensemble; Ensemble.load().{call}")
            print(f"  {size * each / seconds / limit:.0%} of the product rate")


def kinds() -> None:
    """Each kind of text: the shortest useful training, then each effort."""
    for name, count in (("die-verwandlung", 20), ("tinyshakespeare", 50), ("names", 10_000)):
        run = stoicgen("train", "--corpus", DATA / f"text/{name}.txt", "--out", fresh(name), "--minutes", 0.5)
        print(f"train {name} for 30 s: {run}")
        for effort in ("normal",) if name == "names" else EFFORTS:
            arguments = ["generate", "--models", name, "-n", count, "--effort", effort, "--random-seed", 1, "--quiet"]
            call = f"generate('', {count}, random_seed=1, settings=Settings({effort!r}))"
            both_ways(f"  {count} at {effort}", arguments, f"Ensemble, Settings; Ensemble.load({name!r}).{call}")


def scale() -> None:
    """On the letters' sentences with their words shuffled, so that nearly every run of words is new."""
    shuffler = random.Random(0)
    paragraphs = [each.split() for each in Corpus.read(scraped()).text.split("\n\n")]
    for copies in (1, 10, 100):
        with Path("large.txt").open("w", encoding="utf-8") as file:
            for words in paragraphs * copies:
                file.write(" ".join(shuffler.sample(words, len(words))) + "\n\n")
        # So small a budget leaves only the preparation and the workers' start.
        trained = stoicgen("train", "--corpus", "large.txt", "--out", fresh("large"), "--epochs", 0.03 / copies)
        run = stoicgen("generate", "--models", "large", "-n", 1, "--quiet", "--effort", "sample")
        print(f"{Path('large.txt').stat().st_size / 1e6:.1f} MB: train {trained}; generate {run}")
