"""A contestant's proposals for its hypotheses' next words, spelt together as one trie, a character a batch."""

import heapq
from collections.abc import Callable

import numpy as np

from stoicgen.generation.hypothesis import Hypothesis, ends_token, extended
from stoicgen.generation.prompt import Prompt
from stoicgen.generation.sampling import draw, truncate
from stoicgen.generation.state import GenerationState
from stoicgen.inference.ensemble_network import TINY, State
from stoicgen.inference.session import Floats
from stoicgen.text.alphabet import BOUNDARY
from stoicgen.text.sentences import STOPS

BRANCHES = 2.5  # of the trie, for each word that it is to find
LONGEST_TOKEN = 40
IMPOSSIBLE = -60  # a log-probability
STOP_WEIGHT = 1  # more on the log-probability of a sentence's stop, so that it ends only where it is whole
Mask = Callable[[str], Floats]


class NextWords:
    def __init__(self, run: GenerationState, prompt: Prompt, contestant: str, typed: str) -> None:
        """`typed` is the part of the first token that the seed has."""
        members = np.flatnonzero(run.contestants[contestant]).tolist()
        self.network, self._weights = run.network.of_members(members), run.contestants[contestant][members]
        self._run, self._typed, self._characters = run, typed, run.network.alphabet.characters
        self._banned = run.constraints.foreign_words(prompt.voice, prompt.opening)
        self._state = prompt.state.of_members(members)  # a row for each hypothesis of the beam
        self._states: list[State] = []  # of the tries since

    def spell(self, beam: list[Hypothesis], rows: list[int], mask: Mask, count: int | None) -> list[Hypothesis]:
        """About the best `count` continuations of these rows of the beam; or, with None, one sampled for each."""
        run, state, parents = self._run, self._state.take(rows), [beam[row] for row in rows]
        is_first = beam[0].parent is None
        tokens = [self._typed * is_first] * len(rows)
        masks = [self._first_mask(beam[0], mask) if is_first else mask("")] * len(rows)
        ranks = np.array([parent.score for parent in parents], np.float32)
        logs = last_logs = np.zeros(len(rows), np.float32)  # of each token so far, and of its last symbol
        found: list[Hypothesis] = []
        for _ in range(LONGEST_TOKEN):
            surprisals = np.array(masks)
            chances = self._chances(state) * (surprisals > -np.inf)
            gains = np.log(truncate(chances, run.settings) + TINY)
            # The frequency penalty is looked ahead to, letter by letter, so that rare words live to be spelt.
            promise = ranks[:, None] + gains + max(run.penalties.frequency, 1e-6) * surprisals
            if count is None:
                at, symbols = np.arange(len(tokens)), draw(chances + TINY, run.settings, run.random)
            else:
                branches = min(int(BRANCHES * count), promise.size - 1)
                at, symbols = np.divmod(np.argpartition(-promise.ravel(), branches)[:branches], promise.shape[1])
            ranks, logs = promise[at, symbols], logs[at] + gains[at, symbols]
            floor = heapq.nlargest(count, [h.score for h in found])[-1] if count and len(found) >= count else -np.inf
            growing = []
            live = np.flatnonzero((ranks > floor) & (logs > IMPOSSIBLE))
            for index, row, symbol in zip(live.tolist(), at[live].tolist(), symbols[live].tolist(), strict=True):
                parent, token = parents[row], tokens[row] + self._characters[symbol]
                if not ends_token(token[-1]) or not (parent.text or token.strip(" ")):  # a line may be indented
                    growing.append((index, parent, token))
                elif new := extended(run, parent, token, self._banned):
                    new.log_probability, new.source = float(logs[index]), (len(self._states), row, symbol)
                    new.score += new.log_probability + STOP_WEIGHT * float(last_logs[row]) * new.is_finished
                    found.append(new)
            self._states.append(state)
            if not growing:
                break
            kept, parents, tokens = map(list, zip(*growing, strict=True))
            at, symbols, masks = at[kept], symbols[kept], [mask(token) for token in tokens]
            ranks, logs, last_logs = ranks[kept], logs[kept], gains[at, symbols]
            state = self.network.advance(state, at, symbols)
        return found

    def go_on_from(self, beam: list[Hypothesis]) -> None:
        """A new beam, of hypotheses that were just spelt, in the order of their sources."""
        steps, rows, symbols = np.array([each.source for each in beam]).T
        before = State.joined([self._states[step].take(rows[steps == step]) for step in np.unique(steps)])
        self._state, self._states = self.network.advance(before, np.arange(len(rows)), symbols), []

    def _chances(self, state: State) -> Floats:
        """(rows, symbols). In prose, the end of a paragraph counts as a space: which it is, is decided later."""
        # A geometric mean, so that the consensus avoids what any member doubts.
        chances: Floats = np.exp(self._weights @ np.log(state.probabilities + TINY))
        if self._run.context.unit.ends_at_stop:
            if " " in self._characters:
                chances[:, self._characters.index(" ")] += chances[:, BOUNDARY]
            chances[:, BOUNDARY] = 0
        return chances

    def _first_mask(self, first: Hypothesis, mask: Mask) -> Floats:
        if self._typed:
            return self._run.mask.after_typed(self._typed)
        if first.text:
            return mask("")
        context = self._run.context
        needs_capital = context.unit.ends_at_stop and context.corpus.habits.capitalised
        unfit = "\n,;:" + STOPS + " " * context.unit.ends_at_stop
        fit = [each not in unfit and not (needs_capital and each.islower()) for each in self._characters]
        return np.where(fit, mask(""), np.float32(-np.inf))
