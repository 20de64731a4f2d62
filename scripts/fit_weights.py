"""Fit the scorers' default weights, and test them, on sentences that the bundled ensemble never saw.

    python scripts/fit_weights.py stoics      # the folder of `stoicgen scrape all --out stoics`

A real sentence should beat a damaged copy of itself, a stock filler, and a sentence copied from the training text.
"""

import random
import re
import sys
from collections import Counter

import numpy as np
from blocks import bundled_part, hold_out

from stoicgen import Corpus, Ensemble
from stoicgen.scoring.jury import WEIGHTS
from stoicgen.text.sentences import split_sentences, unbalanced

SHARPNESS = 150  # of the logistic loss, on differences of score
LEAST_WEIGHT = 0.03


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


def differences(ensemble: Ensemble, pairs: list[tuple[str, str]]) -> np.ndarray:
    """(pairs, scorers): the better one's parts, less the worse one's."""
    scores = ensemble.score(text for pair in pairs for text in pair)
    parts = np.array([[score.parts[name] for name in WEIGHTS] for score in scores])
    return parts[::2] - parts[1::2]


def fit(margins: np.ndarray) -> np.ndarray:
    """Weights that sum to 1, by gradient descent on the logistic loss."""
    logits = np.zeros(len(WEIGHTS))
    for _ in range(4000):
        shares = np.exp(logits) / np.exp(logits).sum()
        weights = LEAST_WEIGHT + (1 - LEAST_WEIGHT * len(shares)) * shares
        pull = SHARPNESS * margins.T @ (1 / (1 + np.exp(SHARPNESS * margins @ weights))) / len(margins)
        logits += 2 * shares * (pull - shares @ pull)
    return weights


def main() -> None:
    training, parts = hold_out(Corpus.read(sys.argv[1]), bundled_part)
    ensemble, rng = Ensemble.load(), random.Random(0)
    fillers = [text for text, _ in Counter(split_sentences(training.text)).most_common(30)]
    copies = sentences_of(training.text)
    real = sentences_of(parts["fit"])
    pairs = [(each, copy) for each in real for copy in damaged(each, rng).values()]
    pairs += [(each, rng.choice(others)) for each in real for others in (fillers, copies)]
    fitted = dict(zip(WEIGHTS, fit(differences(ensemble, pairs)).round(2).tolist(), strict=True))
    print(f"fitted on {len(pairs)} pairs: {fitted}\nin use: {WEIGHTS}")

    real = sentences_of(parts["test"])
    tests = [(kind, each, copy) for each in real for kind, copy in damaged(each, rng).items()]
    wins = differences(ensemble, [test[1:] for test in tests]) @ list(WEIGHTS.values()) > 0
    kinds = np.array([test[0] for test in tests])
    print(f"the weights in use, on {len(tests)} test pairs: {wins.mean():.1%}")
    for kind in dict.fromkeys(kinds):
        print(f"  {kind}: {wins[kinds == kind].mean():.1%}")
    usual = np.median([score.score for score in ensemble.score(split_sentences(parts["test"]))])
    best = max(ensemble.score(fillers), key=lambda score: score.score)
    print(f"the median real sentence scores {usual:.3f}, and the best filler {best.score:.3f}: {best.text}")


if __name__ == "__main__":
    main()
