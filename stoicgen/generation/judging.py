"""Putting proposals before the jury."""

import numpy as np

from stoicgen.generation.proposals import Proposal, Stage
from stoicgen.generation.results import Candidate
from stoicgen.generation.seeds import Start
from stoicgen.scoring.inputs import Sentence
from stoicgen.store.manifest import CONSENSUS

Entry = tuple[Candidate, Proposal]


def judge(stage: Stage, proposals: list[Proposal], start: Start, seed: str) -> list[Entry]:
    """In the order given. A candidate's text is the seed as typed, and then what was proposed."""
    consensus = stage.contestants[CONSENSUS]
    # Fluency is judged by the other members, where there are any.
    others = {name: consensus * (own < 1) for name, own in stage.contestants.items()}
    judges = {name: weights / weights.sum() if weights.any() else consensus for name, weights in others.items()}
    sentences = []
    for proposal in proposals:
        seen = np.concatenate([start.opening_probabilities, proposal.probabilities])
        text = start.opening + proposal.added if proposal.added.strip() else ""  # an empty proposal loses
        sentences.append(Sentence(text, -np.log2(seen @ judges[proposal.contestant])))
    return [
        (Candidate(seed + proposal.added, proposal.contestant, score.score, score.parts), proposal)
        for proposal, score in zip(proposals, stage.jury.score(sentences, stage.context), strict=True)
    ]


def best_first(entries: list[Entry]) -> list[Entry]:
    return sorted(entries, key=lambda entry: -entry[0].score)
