"""The benchmark's parts that measure what a budget buys."""

import json
import math
import random
import shutil
from pathlib import Path

import sacrebleu
import yaml
from benchmark_speed import both_ways
from blocks import bundled_part, hold_out
from measuring import DATA, fresh, peer, scraped, stoicgen, written

from stoicgen import Corpus

SIXTEEN = {
    "members": [
        {"cell": ["gru", "lstm"], "layers": [1, 2], "learning_rate": [0.01, 0.025], "contexts": ["word", "3+word"]}
    ]
}


def train_and_test(name: str, training: str | Path, test: str, *options: object) -> float:
    if isinstance(training, str):
        training = written(f"{name}.txt", training)
    run = stoicgen("train", "--corpus", training, "--out", fresh(name), *options)
    result = json.loads(stoicgen("eval", written(f"{name}-test.txt", test), "--models", name, "--json").output)
    print(f"{name}: {result}, after {run}", flush=True)
    return result["bits_per_char"]


def on_shakespeare(name: str, *options: object) -> None:
    text = (DATA / "text/tinyshakespeare.txt").read_text()
    train_and_test(name, text[:1_003_854], text[1_003_854:], "--kind", "verse", "--from", "scratch", *options)


def shakespeare(minutes: str = "0.25,1,2,3") -> None:
    for budget in minutes.split(","):
        on_shakespeare(f"shakespeare-{budget}", "--minutes", budget)
        files = (f"shakespeare-{budget}{part}.txt" for part in ("", "-test"))
        print("  a PyTorch LSTM in the same time:", peer("lstm", *files, 60 * float(budget)), flush=True)


def halving() -> None:
    options = ("--grid", written("sixteen.yaml", yaml.safe_dump(SIXTEEN)), "--minutes", 3)
    on_shakespeare("equal-shares", *options)
    on_shakespeare("halving", *options, "--halving")


def bundled() -> None:
    _, parts = hold_out(Corpus.read(scraped()), bundled_part)
    print("bundled:", stoicgen("eval", written("bundled-test.txt", parts["test"]), "--models", "bundled").output)


def stoics() -> None:
    corpus, parts = hold_out(Corpus.read(scraped()), lambda work, number: "test" if number % 10 == 7 else None)
    folder = shutil.copytree(scraped(), Path("stoics-text"), dirs_exist_ok=True)
    for work in corpus.works:
        written(f"{folder}/{work.name}.txt", work.text)
    train_and_test("from-stoics", folder, parts["test"], "--from", "scratch")


def names() -> None:
    lines = sorted(set((DATA / "text/names.txt").read_text().split()))  # some stand twice
    random.Random(2027).shuffle(lines)
    bits = train_and_test("names", "\n".join(lines[1000:]), "\n".join(lines[:1000]), "--minutes", 2)
    print(f"names: {bits * math.log(2):.3f} nats")


def tuning() -> None:
    text = Corpus.read(DATA / "text/pride-and-prejudice.txt").text
    for origin in ("bundled", "scratch"):
        train_and_test(f"from-{origin}", text[:30_000], text[30_000:40_000], "--from", origin, "--minutes", 1)
    print("untouched:", stoicgen("eval", "from-bundled-test.txt", "--models", "bundled").output)


def multi30k(minutes: str = "5,15", grid: str = "default") -> None:
    def files(part: str, prefix: str = "--") -> list[str]:
        stem = scraped("pairs") / f"multi30k-{part}"
        return [f"{prefix}source", f"{stem}.de", f"{prefix}target", f"{stem}.en"]

    for budget in minutes.split(","):
        name = fresh(f"multi30k-{grid}-{budget}")
        options = ("--grid", grid, "--minutes", budget, "--out", name)
        run = stoicgen("translate", "train", *files("train"), *files("val", "--valid-"), *options)
        print(f"{name}, after {run}:", stoicgen("translate", "eval", *files("test"), "--models", name, "--json").output)
        found = peer("attention", *files("train")[1::2], files("test")[1], 60 * float(budget))
        references = Path(files("test")[3]).read_text("utf-8").splitlines()
        print("  a PyTorch LSTM with attention, in the same time:", sacrebleu.corpus_bleu(found, [references]))
        for path in (written("one.de", "Ein Hund schläft im Garten.\n"), files("test")[1]):
            call = f"Translator; Translator.load({name!r}).translate(open({str(path)!r}).read())"
            both_ways(f"  translate {path}", ["translate", "run", path, "--models", name], call)
