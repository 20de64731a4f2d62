"""A line that a member writes while it trains, with no lexicon or search to tidy it."""

import numpy as np

from stoicgen.inference.ensemble_network import EnsembleNetwork
from stoicgen.store.members import Member
from stoicgen.store.specs import CharacterSpec
from stoicgen.text.alphabet import UNKNOWN, Alphabet
from stoicgen.text.corpus import Corpus
from stoicgen.text.features import ANY_VOICE

LENGTH = 64  # with a member's name, it fits a line
TEMPERATURE = 0.8
LONGEST_COPY, STRIDE = 32, 8  # characters


def sample(member: Member[CharacterSpec], alphabet: Alphabet, corpus: Corpus) -> str:
    """Always by the same random numbers, so that only the member changes. It is stored, so it leaves out copies."""
    network, random = EnsembleNetwork([member], alphabet), np.random.default_rng(0)
    state, symbols = network.start([ANY_VOICE]), []
    for _ in range(LENGTH):
        scores = np.log(state.probabilities[0, 0] + 1e-30) / TEMPERATURE + random.gumbel(size=len(alphabet))
        scores[UNKNOWN] = -np.inf
        symbols.append(int(scores.argmax()))
        state = network.advance(state, np.zeros(1, np.intp), np.array(symbols[-1:]))
    text = alphabet.decode(symbols)
    if corpus.kind == "items":
        items = [item for item in text.split("\n")[:-1] or [text] if item]
        return ", ".join(item for item in items if not any(_has_item(work.text, item) for work in corpus.works))
    for start in range(0, LENGTH - LONGEST_COPY + 1, STRIDE):
        if any(text[start : start + LONGEST_COPY] in work.text for work in corpus.works):
            text = text[: start + LONGEST_COPY - STRIDE]
            break
    return " ".join(text.split())


def _has_item(items: str, item: str) -> bool:
    line = f"{item}\n" if len(item) < LONGEST_COPY else item[:LONGEST_COPY]
    return items.startswith(line) or f"\n{line}" in items
