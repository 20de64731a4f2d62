"""The benchmark's part that tests the jury, on sentences that the bundled ensemble never saw."""

import random
import re
from collections import Counter

import numpy as np
from blocks import bundled_part, hold_out
from measuring import scraped

from stoicgen import Corpus, Ensemble
from stoicgen.text.sentences import split_sentences, unbalanced


def damaged(sentence: str, rng: random.Random) -> dict[str, str]:
    first, *middle, last = words = sentence.split()
    at = rng.randrange(1, len(words) - 2)
    letter = rng.choice([found.start() for found in re.finditer("[a-z]", sentence)])
    copies = {
        "swapped": [*words[:at], words[at + 1], words[at], *words[at + 2 :]],
        "shuffled": [first, *rng.sample(middle, len(middle)), last],
        "doubled": [*words[: at + 1], *words[at:]],
        "misspelt": [sentence[:letter] + rng.choice("abcdefghijklmnopqrstuvwxyz") + sentence[letter + 1 :]],
        "cut off": words[: rng.randrange(len(words) // 2, len(words))],
        "open quote": [*words[:at], "“" + words[at], *words[at + 1 :]],
    }
    return {kind: " ".join(copy) for kind, copy in copies.items() if " ".join(copy) != sentence}


def sentences_of(text: str) -> list[str]:
    return [each for each in split_sentences(text) if 6 <= len(each.split()) <= 80 and unbalanced(each) == ([], [])]


def jury(part: str = "test") -> None:
    """A real sentence should beat a damaged copy of itself, and a stock filler. Choose weights on the part "fit"."""
    training, parts = hold_out(Corpus.read(scraped("stoics")), bundled_part)
    ensemble, rng = Ensemble.load(), random.Random(0)
    tests = [(kind, each, copy) for each in sentences_of(parts[part]) for kind, copy in damaged(each, rng).items()]
    scores = np.array([score.score for score in ensemble.score(text for _, *pair in tests for text in pair)])
    wins, kinds = scores[::2] > scores[1::2], np.array([test[0] for test in tests])
    print(f"the real sentence wins {wins.mean():.1%} of {len(tests)} pairs")
    for kind in dict.fromkeys(kinds):
        print(f"  {kind}: {wins[kinds == kind].mean():.1%}")
    fillers = [text for text, _ in Counter(split_sentences(training.text)).most_common(30)]
    usual, best = np.median(scores[::2]), max(ensemble.score(fillers), key=lambda score: score.score)
    print(f"the median real sentence scores {usual:.3f}, and the best filler {best.score:.3f}: {best.text}")
