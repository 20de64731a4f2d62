"""Plain sampling, a character at a time, of many proposals at once."""

import numpy as np

from stoicgen.generation.prompt import Prompt, as_corpus_has_it
from stoicgen.generation.settings import Settings
from stoicgen.generation.state import GenerationState, Proposal
from stoicgen.inference.ensemble_network import TINY, Rows
from stoicgen.inference.session import Floats
from stoicgen.text.alphabet import BOUNDARY, UNKNOWN
from stoicgen.text.sentences import CLOSING, STOPS

MOST_CUTS = 16  # places in a sample at which an ending is tried


def sample(run: GenerationState, prompt: Prompt, contestants: list[str]) -> list[Proposal]:
    """A proposal for each name in the list, in its order, less those that found no end."""
    alphabet, unit, abbreviations = run.network.alphabet, run.context.unit, run.context.corpus.habits.abbreviations
    may_end = np.zeros(len(alphabet), bool)
    may_end[alphabet.encode("\n" + (STOPS + CLOSING) * unit.ends_at_stop)] = True
    mixtures = np.stack([run.contestants[name] for name in contestants])[:, None]
    written = np.empty((len(contestants), run.constraints.room(prompt.opening) + len(unit.terminator)), np.uint16)
    probabilities = np.empty((*written.shape, len(run.mixture)), np.float32)

    proposals: dict[int, Proposal] = {}
    live = rows = np.arange(len(contestants))
    state = prompt.state.take(np.zeros_like(rows))
    for step in range(written.shape[1]):
        mixed = (mixtures @ state.probabilities)[:, 0] + TINY
        mixed[:, UNKNOWN] = 0
        if not step:  # something must be added
            mixed[:, BOUNDARY] = 0
        written[live, step] = symbols = draw(mixed, run.settings, run.random)
        probabilities[live, step] = state.probabilities[rows, :, symbols]
        going = rows
        for row in may_end[symbols].nonzero()[0].tolist():
            number = int(live[row])
            text = alphabet.decode(written[number, : step + 1].tolist())
            if text[-1] == "\n" or unit.is_whole_sentence(prompt.opening + text, abbreviations):
                going = going[going != row]
                added = text.removesuffix("\n")
                seen = probabilities[number, : len(added + unit.terminator)] + TINY
                proposals[number] = Proposal(contestants[number], added, seen, state, row, added[step:])
        if going is not rows:
            if not len(going):
                break
            live, mixtures, symbols, rows = live[going], mixtures[going], symbols[going], rows[: len(going)]
        state = run.network.advance(state, going, symbols)
    found = [proposals[number] for number in sorted(proposals)]
    return _with_ending(run, prompt, found) if run.settings.ends_with and found else found


def draw(probabilities: Floats, settings: Settings, random: np.random.Generator) -> Rows:
    """A symbol for each row of (rows, symbols), which need not add up to 1."""
    if settings.temperature != 1:
        power = 1 / max(settings.temperature, 1e-4)
        probabilities = (probabilities / probabilities.max(axis=1, keepdims=True)) ** power
    running = truncate(probabilities, settings).cumsum(axis=1)
    chosen: Rows = (running > random.random((len(running), 1)) * running[:, -1:]).argmax(axis=1)
    return chosen


def truncate(probabilities: Floats, settings: Settings) -> Floats:
    """(rows, symbols), with zeros outside each row's top k and top p."""
    if settings.top_k is None and settings.top_p == 1:
        return probabilities
    ranked = -np.sort(-probabilities, axis=1)
    running = ranked.cumsum(axis=1)
    kept = (running < settings.top_p * running[:, -1:]).sum(axis=1) + 1
    kept = np.minimum(kept, min(settings.top_k or ranked.shape[1], ranked.shape[1]))
    least = ranked[np.arange(len(ranked)), kept - 1]
    truncated: Floats = probabilities * (probabilities >= least[:, None])
    return truncated


def as_proposals(run: GenerationState, prompt: Prompt, texts: list[tuple[str, str]]) -> list[Proposal]:
    """Each contestant's text, as all the members read it."""
    state, found = run.network.read_each(prompt.state.take([0] * len(texts)), [added for _, added in texts])
    if run.context.unit.terminator:
        found = [np.vstack([seen, state.probabilities[row, :, BOUNDARY] + TINY]) for row, seen in enumerate(found)]
    return [Proposal(name, added, found[row], state, row, "") for row, (name, added) in enumerate(texts)]


def _with_ending(run: GenerationState, prompt: Prompt, samples: list[Proposal]) -> list[Proposal]:
    """Each sample up to the place where its contestant finds the wished-for ending likeliest, and then that ending."""
    ending = as_corpus_has_it(run, run.settings.ends_with or "")
    ended = []
    for each in samples:
        cuts = range(0 if prompt.opening else 1, len(each.added) + 1)[-MOST_CUTS:]
        options = as_proposals(run, prompt, [(each.contestant, each.added[:cut] + ending) for cut in cuts])
        weights = run.contestants[each.contestant]
        ended.append(max(options, key=lambda option: np.log(option.probabilities[-len(ending) - 1 :] @ weights).sum()))
    return ended
