"""Beam search, over several source sentences of one length at a time."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from stoicgen.inference.decoder import Decoder, Ids
from stoicgen.inference.session import Floats
from stoicgen.translation.constraints import Constraints
from stoicgen.translation.tokenisers import END, START

LENGTH_POWER = 0.7


@dataclass(frozen=True)
class Hypothesis:
    tokens: list[int]  # the last is END
    score: float
    is_cut: bool  # it was ended at the length limit


def score(log_probability: NDArray[np.float64], length: int) -> NDArray[np.float64]:
    """Partly by the token, since otherwise the shortest translation wins."""
    return log_probability / float(length**LENGTH_POWER)


def beam_search(
    decoder: Decoder,
    sources: list[list[int]],
    width: int,
    best: int,
    longest: int,
    constraints: Constraints | None = None,
) -> list[list[Hypothesis]]:
    """For each source, up to `best` hypotheses of at most `longest` tokens, the best first.

    Each step keeps a sentence's `width` likeliest continuations. Those that end leave the beam, and so do those
    that can no longer win; the search is over when none is left.
    """
    finished: list[list[Hypothesis]] = [[] for _ in sources]
    to_beat = np.full(len(sources), -np.inf)
    state = decoder.start(sources)
    parents, totals = np.arange(len(sources)), np.zeros(len(sources))
    paths = np.full((len(sources), 1), START)
    for length in range(1, longest + 1):
        state, probabilities, _ = decoder.advance(state, parents, paths[:, -1].copy())
        if constraints:
            constraints.apply(probabilities, state.sentences, paths)
        # Padding, unknown and start are never written, and a translation is never empty.
        parents, tokens, chances = _likeliest(probabilities, END + (length == 1), width if length < longest else 0)
        totals = totals[parents] + np.log(chances.astype(np.float64) + 1e-38)
        kept = _best_of_each(state.sentences[parents], totals, width)
        parents, tokens, totals = parents[kept], tokens[kept], totals[kept]
        paths, sentences = np.column_stack([paths[parents], tokens]), state.sentences[parents]
        for row in np.flatnonzero(tokens == END):
            found = finished[sentences[row]]
            found.append(Hypothesis(paths[row, 1:].tolist(), float(score(totals[row], length)), length == longest))
            found.sort(key=lambda hypothesis: -hypothesis.score)
            del found[best:]
            to_beat[sentences[row]] = found[-1].score if len(found) == best else -np.inf
        # A total can only fall, so the most that a live one can score is its total over the greatest length.
        live = (tokens != END) & (score(totals, longest) > to_beat[sentences])
        if not live.any():
            break
        parents, totals, paths = parents[live], totals[live], paths[live]
    return finished


def _likeliest(probabilities: Floats, first: int, count: int) -> tuple[Ids, Ids, Floats]:
    """Each row's likeliest tokens from `first` on, or with a count of 0 just END: rows, tokens and probabilities."""
    rows = np.arange(len(probabilities))
    if not count:
        return rows, np.full(len(rows), END), probabilities[:, END]
    probabilities[:, :first] = -1
    tokens, chances = [], []
    for _ in range(min(count, probabilities.shape[1] - first)):  # for a narrow beam, far faster than a partition
        tokens.append(probabilities.argmax(axis=1))
        chances.append(probabilities[rows, tokens[-1]])
        probabilities[rows, tokens[-1]] = -1
    return np.tile(rows, len(tokens)), np.concatenate(tokens), np.concatenate(chances)


def _best_of_each(sentences: Ids, totals: NDArray[np.float64], count: int) -> Ids:
    order = np.lexsort((-totals, sentences))
    places = np.arange(len(order)) - np.searchsorted(sentences[order], sentences[order])
    kept: Ids = order[places < count]
    return kept
