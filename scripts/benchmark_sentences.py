"""The benchmark's part that writes sentences, ours and the peers', for a blind reading; and figures their variety."""

import random
from itertools import pairwise
from pathlib import Path

from blocks import bundled_part, hold_out
from measuring import DATA, fresh, peer, scraped, stoicgen, written

from stoicgen import Corpus, Ensemble, Settings
from stoicgen.text.sentences import split_sentences
from stoicgen.text.words import words_of

SENTENCES, A_TEXT = 200, 5
BLOCK = 2000  # words; variety falls with length, so it is figured on the first so many
SEEDS = ["", "From", "", "Death", "", "When you", "", "A friend", "", "Time", "", "No one", "", "Fortune"]
INCLUDED = "fear river justice sleep money fire silence brother pain ship".split()
TOPICS = ["grief", "ambition", "old age", "wealth", "courage", "books", "travel", "gratitude", "illness", "the stars"]
NOVEL = slice(200_000, 300_000)
FIRST_RANDOM_SEED = 91_000


def ours(models: str, seeds: list[str], settings: list[Settings]) -> list[str]:
    ensemble = Ensemble.load(models)
    texts = (
        ensemble.generate(
            seeds[n % len(seeds)], A_TEXT, random_seed=FIRST_RANDOM_SEED + n, settings=settings[n % len(settings)]
        )
        for n in range(SENTENCES // A_TEXT)
    )
    return [round_.winner.text for text in texts for round_ in text.rounds]


def describe(name: str, sentences: list[str], training: str) -> None:
    path = written(f"sentences-{name}.txt", "\n".join(sentences) + "\n")
    split, known, block = [words_of(each) for each in sentences], words_of(training), []
    for words in split:
        block += [words] * (sum(map(len, block)) < BLOCK)
    total, pairs = sum(map(len, block)), [pair for words in block for pair in pairwise(words)]

    def copied(length: int) -> float:
        runs = set(zip(*(known[at:] for at in range(length)), strict=False))
        starts = [(n, at) for n, words in enumerate(block) for at in range(len(words))]
        inside = {(n, at + k) for n, at in starts if tuple(block[n][at : at + length]) in runs for k in range(length)}
        return len(inside) / total

    distinct, openings = {word for words in block for word in words}, {tuple(words[:2]) for words in block}
    print(
        f"{path}: {sum(map(len, split)) / len(split):.1f} words a sentence; "
        f"different words {len(distinct) / total:.2f}, "
        f"pairs {len(set(pairs)) / len(pairs):.2f}, openings {len(openings) / len(block):.2f}; "
        f"in copied runs of 8 {copied(8):.1%}, of 5 {copied(5):.0%}; "
        f"GPT-2's bits {peer('fluency', path)['bits_per_char']:.2f}",
        flush=True,
    )


def sentences() -> None:
    stoics, parts = hold_out(Corpus.read(scraped("stoics")), bundled_part)
    real = [each for each in split_sentences(parts["test"]) if 7 <= len(each.split()) <= 25]
    novel = written("novel.txt", Corpus.read(DATA / "text/pride-and-prejudice.txt").text[NOVEL])
    stoicgen("train", "--corpus", novel, "--out", fresh("novel"))
    stoicgen("train", "--corpus", scraped(), "--from", "scratch", "--out", fresh("scratch"))
    training = written("stoics.txt", stoics.text)
    for name, found in {
        "authors": random.Random(0).sample(real, SENTENCES),
        "markovify": peer("markov_sentences", training, SENTENCES),
        "gpt2": peer("gpt2", training, 300, SENTENCES),
        "bundled": ours("bundled", SEEDS, [Settings()]),
        "include": ours("bundled", [""], [Settings(include=[word]) for word in INCLUDED]),
        "topics": ours("bundled", [""], [Settings(topic=topic, separate=True) for topic in TOPICS]),
    }.items():
        describe(name, found, stoics.text)
    describe("scratch", ours("scratch", SEEDS, [Settings()]), Corpus.read(scraped()).text)
    for name, settings in (("novel", Settings()), ("novel-guided", Settings(guide=True))):
        describe(name, ours("novel", [""], [settings]), Path(novel).read_text("utf-8"))
