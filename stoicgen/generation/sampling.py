"""Plain sampling, a character at a time, of many proposals at once."""

import numpy as np

from stoicgen.generation.proposals import Proposal, Stage, truncate
from stoicgen.inference.panel import TINY, Rows, State
from stoicgen.inference.session import Floats
from stoicgen.text.alphabet import BOUNDARY, UNKNOWN
from stoicgen.text.sentences import CLOSING, STOPS, ends_sentence, unbalanced


def sample(stage: Stage, state: State, opening: str, contestants: list[str]) -> list[Proposal]:
    """One proposal for each name in the list, from a state of one row."""
    alphabet, habits = stage.panel.alphabet, stage.context.corpus.habits
    is_prose = stage.context.kind == "prose"
    may_end = np.zeros(len(alphabet), bool)
    may_end[alphabet.encode("\n" + (STOPS + CLOSING if is_prose else ""))] = True
    room = stage.room(opening)
    mixtures = np.stack([stage.contestants[name] for name in contestants])
    written = np.empty((len(contestants), room + 1), np.uint16)
    probabilities = np.empty((*written.shape, mixtures.shape[1]), np.float32)

    proposals: dict[int, Proposal] = {}
    live, rows = np.arange(len(contestants)), np.zeros(len(contestants), np.intp)
    for step in range(room + 1):
        predicted = state.probabilities[rows]
        symbols = _draw(stage, (mixtures[live, None] @ predicted)[:, 0], may_break=bool(step or opening))
        if step == room:
            symbols[:] = BOUNDARY
        written[live, step] = symbols
        probabilities[live, step] = predicted[np.arange(len(live)), :, symbols]
        going = np.ones(len(live), bool)
        for index in np.flatnonzero(may_end[symbols]).tolist():
            number = int(live[index])
            text = alphabet.decode(written[number, : step + 1].tolist())
            is_over = text[-1] == "\n"
            if is_over or (ends_sentence(opening + text, habits.abbreviations) and not unbalanced(opening + text)[0]):
                going[index] = False
                added = text.removesuffix("\n")
                seen = probabilities[number, : len(added) if is_prose else len(text)] + TINY
                proposals[number] = Proposal(contestants[number], added, seen, state, int(rows[index]), added[step:])
        if not going.any():
            break
        state = stage.panel.advance(state, rows[going], symbols[going])
        live = live[going]
        rows = np.arange(len(live))
    return [proposals[number] for number in range(len(contestants))]


def _draw(stage: Stage, probabilities: Floats, may_break: bool) -> Rows:
    probabilities += TINY
    probabilities[:, UNKNOWN] = 0
    probabilities[:, BOUNDARY] *= may_break
    temperature = stage.settings.temperature
    if temperature != 1:
        probabilities = (probabilities / probabilities.max(axis=1, keepdims=True)) ** (1 / max(temperature, 1e-4))
    running = truncate(probabilities, stage.settings).cumsum(axis=1)
    chosen: Rows = (running <= stage.random.random((len(running), 1)) * running[:, -1:]).sum(axis=1)
    return chosen
