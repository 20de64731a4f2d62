"""The contest for running text: contestants propose, the jury scores, and the winner seeds the next round."""

from collections.abc import Iterator, Sequence
from itertools import count

from stoicgen.generation.heats import searched_proposals
from stoicgen.generation.judging import best_first, judge
from stoicgen.generation.proposals import Proposal, Stage
from stoicgen.generation.results import Candidate
from stoicgen.generation.sampling import sample
from stoicgen.generation.seeds import Start, as_corpus_has_it, gap_after
from stoicgen.inference.panel import State
from stoicgen.store.manifest import CONSENSUS
from stoicgen.text.alphabet import BOUNDARY
from stoicgen.text.kinds import UNITS

SAMPLING_TRIES = 20
PARAGRAPH = (5, 9)  # the fewest and most sentences in one


def running_text(
    stage: Stage, start: Start, seed: str, written: Sequence[str]
) -> Iterator[tuple[str, list[Candidate]]]:
    """Each round's separator, and its candidates with the best first. Rounds that are already written are only read."""
    said, separator, in_paragraph = start.before, "", 0
    for number in count():
        stage = stage.in_round(number)
        stage.context.remember(said)
        stage.wishes.note_said(said)
        if number < len(written):
            added = as_corpus_has_it(stage, written[number].removeprefix(seed))
            state, _ = stage.panel.read(start.state, added)
        else:
            entries = best_first(judge(stage, _propose(stage, start), start, seed))
            yield separator, [candidate for candidate, _ in entries]
            winner = entries[0][1]
            added = winner.added
            state, _ = stage.panel.read(winner.state.row(winner.row), winner.unread)
        said = start.opening + added
        in_paragraph += 1
        separator, state = _separate(stage.in_round(number, between=True), state, said, in_paragraph)
        if separator == "\n\n":
            in_paragraph = 0
        start, seed = Start(state, said, "", start.opening_probabilities[:0]), ""


def _separate(stage: Stage, state: State, said: str, in_paragraph: int) -> tuple[str, State]:
    """What comes before the next sentence or line, and the state that has read it."""
    if stage.context.kind == "prose":
        separator = "\n\n" if in_paragraph >= stage.random.integers(*PARAGRAPH, endpoint=True) else gap_after(said)
        return separator, stage.panel.read(state, separator)[0]
    state, _ = stage.panel.read(state, "\n")
    if stage.random.random() < stage.contestants[CONSENSUS] @ state.probabilities[0, :, BOUNDARY]:
        return "\n\n", stage.panel.read(state, "\n")[0]
    return "\n", state


def _propose(stage: Stage, start: Start) -> list[Proposal]:
    if stage.settings.effort != "sample":
        if proposals := searched_proposals(stage, start):
            return proposals
        if stage.wishes.are_given:
            raise stage.wishes.unmet(UNITS[stage.context.kind])
    # Plain samples: the effort asked for, or the last resort of members too poor for the search to finish.
    for attempt in range(SAMPLING_TRIES):
        drawn = sample(stage, start.state, start.opening, stage.panel.names * (8 if attempt else 1))
        if fit := {each.contestant: each for each in drawn if stage.wishes.allow(start.opening + each.added)}:
            return list(fit.values())
    if stage.wishes.are_given or stage.settings.avoid:
        raise stage.wishes.unmet(UNITS[stage.context.kind])
    return drawn[: len(stage.panel.names)]  # the members have only one thing to say
