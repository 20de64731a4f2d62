"""The search that all contestants share.

Drafts grow a character at a time, so that each step is one batch for the networks and drafts of one length
compete fairly. The choices are of words: each is held to the lexicon as it is spelt, and priced as it ends.
"""

from dataclasses import dataclass
from operator import itemgetter
from typing import NamedTuple

import numpy as np

from stoicgen.generation.drafts import Costs, Draft, Rules
from stoicgen.generation.proposals import Proposal, Stage, truncate
from stoicgen.inference.panel import TINY, Floats, State
from stoicgen.store.manifest import CONSENSUS
from stoicgen.text.sentences import CLOSING, STOPS
from stoicgen.text.words import fold


@dataclass(frozen=True)
class Taste:
    costs: Costs = Costs()
    noise: float = 0.1  # Gumbel's, on each open choice
    opening_noise: float = 0.5
    opening_words: int = 2
    least_chance: float = 2e-3  # of a symbol, against the likeliest
    least_ending: float = 0.03  # the probability that makes a stop worth trying
    ending_weight: float = 2.0
    patience: int = 25  # characters to go on for after the best sentence so far
    same_tail: int = 10  # drafts that end in so many same characters are rivals, and one stays
    head_start: float = 0.0
    geometric: float = 0.0


TASTE = Taste()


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
    likelihood: float  # its log, under the consensus
    luck: float
    parent: "_Path | None"
    row: int  # of the state that predicted its last symbol
    symbol: int


class _Ending(NamedTuple):
    path: _Path
    state: State
    bonus: float  # for ending where an end is likely
    merit: float


class Search:
    """For one round."""

    def __init__(self, stage: Stage, width: int, least_words: int) -> None:
        self._stage, self._speller, self._taste, self._width = stage, stage.speller, TASTE, width
        self._rules = Rules(stage, TASTE.costs, least_words)
        self._is_prose = stage.context.kind == "prose"
        self._enders = np.zeros(len(stage.panel.alphabet), bool)
        self._enders[stage.panel.alphabet.encode(STOPS + CLOSING if self._is_prose else "\n")] = True
        self._predictions: list[Floats] = []  # at each step: (rows, members, symbols)
        self._endings: list[_Ending] = []

    def run(self, state: State, opening: str, before: str, may_cut: bool) -> list[Finalist]:
        """From a state of one row. With `may_cut`, drafts that find no end are cut off after a word."""
        stage = self._stage
        first, mask = self._rules.first(opening, before)
        beam, masks = [_Path(first, 0, 0, None, 0, 0)], mask[None]
        room = stage.room(opening) + (not self._is_prose)
        cut: list[_Ending] = []
        best, best_step = -np.inf, 0
        for step in range(room):
            self._predictions.append(state.probabilities)
            beam = self._grow(beam, masks, state, step, len(first.words))
            if self._endings and (merit := max(ending.merit for ending in self._endings)) > best:
                best, best_step = merit, step
            has_enough = len(self._endings) >= len(stage.contestants)
            waited = (step - best_step) / self._taste.patience
            if not beam or (self._endings and waited > (1 if has_enough else 3)):
                break
            if may_cut and not self._endings:
                cut = [_Ending(path, state, 0, 0) for path in beam if self._may_cut(path.draft)] or cut
            masks = np.array([self._speller.after(path.draft.prefix) for path in beam])
            state = stage.panel.advance(state, np.array([p.row for p in beam]), np.array([p.symbol for p in beam]))
        return self._finalists(self._endings or cut, len(opening))

    def _grow(self, beam: list[_Path], masks: Floats, state: State, step: int, words_given: int) -> list[_Path]:
        stage, taste = self._stage, self._taste
        mixed = stage.contestants[CONSENSUS] @ state.probabilities + TINY
        if taste.geometric:
            mixed = np.exp(stage.contestants[CONSENSUS] @ np.log(state.probabilities + TINY))
        allowed = truncate(mixed * (masks > 0), stage.settings)
        # Symbols tried whatever their rank: likely stops, and the next letters of words that are wished for.
        forced = (allowed > taste.least_ending) & self._enders
        for row, path in enumerate(beam if stage.wishes.wanted else ()):
            for symbol in self._wish_progress(path.draft.text)[1]:
                forced[row, symbol] = masks[row, symbol]
        rows, symbols = np.nonzero((allowed > taste.least_chance * allowed.max(axis=1, keepdims=True)) | forced)
        chances = mixed[rows, symbols]
        gains, shares = np.log(chances), np.log(masks[rows, symbols])

        is_opening = [len(path.draft.words) - words_given < taste.opening_words for path in beam]
        noise = stage.settings.temperature * np.where(is_opening, taste.opening_noise, taste.noise)[rows]
        # A choice that was all but certain gets no luck.
        luck = noise * np.sqrt(np.abs(1 - chances)) * (stage.random.gumbel(size=len(rows)) - np.euler_gamma)
        standing = np.array([self._rank(path, step) for path in beam])[rows] + gains + luck - taste.costs.rarity * shares
        tried = forced[rows, symbols]
        tried[np.argsort(-standing)[: 2 * self._width]] = True

        ranked = []
        for row, symbol, gain, lucky, share in zip(
            *(each[tried].tolist() for each in (rows, symbols, gains, luck, shares)), strict=True
        ):
            parent = beam[row]
            if draft := self._rules.extend(parent.draft, symbol, share):
                path = _Path(draft, parent.likelihood + gain, parent.luck + lucky, parent, row, symbol)
                if draft.is_complete:
                    bonus = taste.ending_weight * gain
                    self._endings.append(_Ending(path, state, bonus, (path.likelihood - draft.cost + bonus) / (step + 1)))
                else:
                    ranked.append((self._rank(path, step), path))
        ranked.sort(key=itemgetter(0), reverse=True)
        survivors: dict[str, _Path] = {}
        for _, path in ranked:
            survivors.setdefault(path.draft.text[-taste.same_tail :], path)
        return list(survivors.values())[: self._width]

    def _rank(self, path: _Path, step: int) -> float:
        rank = path.likelihood + path.luck - path.draft.cost
        if path.draft.prefix:
            rank += self._taste.head_start
        if self._stage.wishes.wanted:
            # The pull grows along the sentence, so that a word goes where it fits if there is such a place.
            urgency = step / (5 * max(2, self._rules.least_words))
            rank += (5 + 20 * urgency) * self._wish_progress(path.draft.text)[0]
        return rank

    def _wish_progress(self, text: str) -> tuple[float, list[int]]:
        """How many wished-for words a text has, counting one begun; and the symbols that would take that on."""
        wishes, folded = self._stage.wishes, fold(text)
        missing = wishes.missing(text)
        begun, symbols = 0.0, []
        for phrase in missing:
            for length in range(len(phrase) - 1, -1, -1):
                before = folded[: len(folded) - length][-1:]
                runs_on = before.isalpha() and self._stage.context.corpus.habits.has_words
                if folded.endswith(phrase[:length]) and not runs_on:
                    begun = max(begun, (length / len(phrase)) ** 0.5)
                    symbols += self._speller.symbols_of(phrase[length])
                    break
        return len(wishes.wanted) - len(missing) + begun, symbols

    def _may_cut(self, draft: Draft) -> bool:
        at_word_end = draft.text.endswith(" ") or not self._stage.context.corpus.habits.has_words
        return at_word_end and self._stage.wishes.allow(draft.text.rstrip())

    def _finalists(self, endings: list[_Ending], given: int) -> list[Finalist]:
        finalists = []
        for path, state, bonus, _ in sorted(endings, key=lambda ending: -ending.merit)[: len(self._stage.contestants)]:
            seen = self._probabilities(path)
            added = path.draft.text[given:]
            added = added if path.draft.is_complete else added.removesuffix(" ")
            proposal = Proposal(CONSENSUS, added, seen, state, path.row, added[len(seen) - 1 :])
            finalists.append(Finalist(proposal, path.draft.cost - bonus))
        return finalists

    def _probabilities(self, path: _Path) -> Floats:
        trail = []
        while path.parent:
            trail.append(path)
            path = path.parent
        steps = zip(self._predictions, reversed(trail), strict=False)
        found: Floats = np.array([prediction[each.row, :, each.symbol] for prediction, each in steps]) + TINY
        return found


