"""A beam search for one sentence, under all the members' mixed probabilities.

Drafts grow a character at a time, so that each step is one batch for the networks and drafts of one length
compete fairly. The choices are of words: each is held to the lexicon as it is spelt, and priced as it ends.
"""

from operator import attrgetter
from typing import NamedTuple

import numpy as np

from stoicgen.generation import taste
from stoicgen.generation.drafts import Draft, Rules
from stoicgen.generation.proposals import Proposal, Stage, truncate
from stoicgen.generation.seeds import Start
from stoicgen.inference.panel import TINY, State
from stoicgen.inference.session import Floats
from stoicgen.store.manifest import CONSENSUS
from stoicgen.text.sentences import CLOSING, STOPS

OPENING_WORDS = 2
OPENING_LUCK = 0.5  # the scale of Gumbel noise on their letters, at temperature 1
LEAST_CHANCE = 2e-3  # of a symbol that is tried, against the likeliest
LIKELY_ENDING = 0.03  # the probability that makes a stop worth trying, whatever its rank
ENDING_WEIGHT = 2.0  # more on the stop's log-probability, so that a sentence ends only where it is whole
PATIENCE = 15  # characters to go on for after the best sentence so far
SAME_TAIL = 10  # of drafts that end in so many same characters, only the best stays
HEAD_START = 1.2  # nats for a draft in mid-word: it has paid for a first letter, and the next ones come cheap
WISH_PULL = (5, 20)  # nats for a wished-for word at the start, and how many more by the sentence's end


class Finalist(NamedTuple):
    proposal: Proposal
    cost: float

    def merit(self, mixture: Floats) -> float:
        """To a contestant with these weights on the members. By the character, so that all lengths compare."""
        seen = self.proposal.probabilities
        return float(np.log(seen @ mixture).sum() - self.cost) / len(seen)


class _Path(NamedTuple):
    """A draft in the beam, and how it got there."""

    draft: Draft
    likelihood: float  # its log
    luck: float
    rank: float
    parent: "_Path | None"
    row: int  # of the state that predicted its last symbol
    symbol: int


class _Ending(NamedTuple):
    path: _Path
    state: State
    cost: float
    merit: float


class Search:
    def __init__(self, stage: Stage, start: Start, width: int, least_words: int) -> None:
        self._stage, self._start, self._width = stage, start, width
        self._rules = Rules(stage, least_words)
        self._is_prose = stage.context.kind == "prose"
        self._enders = np.zeros(len(stage.panel.alphabet), bool)
        self._enders[stage.panel.alphabet.encode(STOPS + CLOSING if self._is_prose else "\n")] = True
        self._predictions: list[Floats] = []  # at each step: (rows, members, symbols)
        self._endings: list[_Ending] = []

    def run(self, may_cut: bool) -> list[Finalist]:
        """The best first. With `may_cut`, drafts that find no end are cut off after a word."""
        stage, state = self._stage, self._start.state
        first, first_shares = self._rules.first(self._start.opening, self._start.before)
        beam, shares = [_Path(first, 0, 0, 0, None, 0, 0)], first_shares[None]
        cut: list[_Ending] = []
        best, best_step = -np.inf, 0
        for step in range(stage.room(self._start.opening) + (not self._is_prose)):
            self._predictions.append(state.probabilities)
            beam = self._grow(beam, shares, state, len(first.words))
            if self._endings and (merit := max(ending.merit for ending in self._endings)) > best:
                best, best_step = merit, step
            if not beam or (self._endings and step - best_step > PATIENCE):
                break
            if may_cut and not self._endings:
                cut = [_Ending(path, state, path.draft.cost, 0) for path in beam if self._may_cut(path.draft)] or cut
            shares = np.array([stage.speller.after(path.draft.prefix) for path in beam])
            state = stage.panel.advance(state, np.array([p.row for p in beam]), np.array([p.symbol for p in beam]))
        endings = sorted(self._endings or cut, key=attrgetter("merit"), reverse=True)
        return [self._finalist(ending) for ending in endings[: len(stage.contestants)]]

    def _grow(self, beam: list[_Path], shares: Floats, state: State, words_given: int) -> list[_Path]:
        length = len(self._predictions)
        grown = []
        for row, symbol, gain, cost, luck in self._choices(beam, shares, state, words_given):
            parent = beam[row]
            draft = self._rules.extend(parent.draft, symbol, cost)
            if draft is None:
                continue
            likelihood, luck = parent.likelihood + gain, parent.luck + luck
            rank = likelihood + luck - draft.cost + (HEAD_START if draft.prefix else 0)
            if self._stage.wishes.wanted:
                # The pull grows along the sentence, so that a word goes where it fits if there is such a place.
                urgency = length / (5 * max(2, self._rules.least_words))
                rank += (WISH_PULL[0] + WISH_PULL[1] * urgency) * self._stage.wishes.progress(draft.text)[0]
            path = _Path(draft, likelihood, luck, rank, parent, row, symbol)
            if draft.is_complete:
                cost = draft.cost - ENDING_WEIGHT * gain
                self._endings.append(_Ending(path, state, cost, (likelihood - cost) / length))
            else:
                grown.append(path)
        survivors: dict[str, _Path] = {}
        for path in sorted(grown, key=attrgetter("rank"), reverse=True):
            survivors.setdefault(path.draft.text[-SAME_TAIL:], path)
        return list(survivors.values())[: self._width]

    def _choices(
        self, beam: list[_Path], shares: Floats, state: State, words_given: int
    ) -> list[tuple[int, int, float, float, float]]:
        """The next symbols worth trying: each one's row, symbol, log-probability, cost and luck."""
        stage = self._stage
        mixed = stage.contestants[CONSENSUS] @ state.probabilities + TINY
        allowed = truncate(mixed * (shares > 0), stage.settings)
        forced = (allowed > LIKELY_ENDING) & self._enders
        for row, path in enumerate(beam if stage.wishes.wanted else ()):
            for letter in stage.wishes.progress(path.draft.text)[1]:
                for symbol in stage.speller.symbols_of(letter):
                    forced[row, symbol] = shares[row, symbol] > 0
        rows, symbols = np.nonzero((allowed > LEAST_CHANCE * allowed.max(axis=1, keepdims=True)) | forced)
        chances = mixed[rows, symbols]
        gains, costs = np.log(chances), taste.COSTS.commonness * np.log(shares[rows, symbols])
        luck = np.zeros(len(rows))
        if any(is_opening := [len(path.draft.words) - words_given < OPENING_WORDS for path in beam]):
            # A choice that was all but certain gets no luck.
            scale = OPENING_LUCK * stage.settings.temperature * np.array(is_opening)[rows] * np.abs(1 - chances) ** 0.5
            luck = scale * (stage.random.gumbel(size=len(rows)) - np.euler_gamma)
        tried = forced[rows, symbols]
        promise = np.array([path.rank for path in beam])[rows] + gains + luck - costs
        tried[np.argsort(-promise)[: 2 * self._width]] = True
        return list(zip(*(each[tried].tolist() for each in (rows, symbols, gains, costs, luck)), strict=True))

    def _may_cut(self, draft: Draft) -> bool:
        at_word_end = draft.text.endswith(" ") or not self._stage.context.corpus.habits.has_words
        return at_word_end and self._stage.wishes.allow(draft.text.rstrip())

    def _finalist(self, ending: _Ending) -> Finalist:
        trail, path = [], ending.path
        while path.parent:
            trail.append(path)
            path = path.parent
        steps = zip(self._predictions, reversed(trail), strict=False)
        seen = np.array([prediction[each.row, :, each.symbol] for prediction, each in steps]) + TINY
        draft = ending.path.draft
        added = draft.text[len(self._start.opening) :]
        added = added if draft.is_complete else added.removesuffix(" ")
        proposal = Proposal(CONSENSUS, added, seen, ending.state, ending.path.row, added[len(seen) - 1 :])
        return Finalist(proposal, ending.cost)
