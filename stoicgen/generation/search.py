"""Each contestant's own beam search for a sentence, a word at a time.

The first words are sampled, so that questions, dialogue and openings come as they do in the corpus. After those, the
hypotheses' next words are spelt together as one trie, a character a batch, and only its best branches grow.
"""

import heapq
from collections import defaultdict
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from functools import cache, partial
from operator import attrgetter
from typing import TYPE_CHECKING

import numpy as np

from stoicgen.generation.hypothesis import Hypothesis, ends_token, extended, first_hypothesis
from stoicgen.generation.prompt import Prompt
from stoicgen.generation.sampling import as_proposals, draw, truncate
from stoicgen.generation.state import GenerationState, Proposal
from stoicgen.inference.ensemble_network import TINY, State
from stoicgen.inference.session import Floats
from stoicgen.text.alphabet import BOUNDARY
from stoicgen.text.sentences import STOPS

if TYPE_CHECKING:
    from stoicgen.generation.guide import GuideReading

WIDTHS = {"quick": 8, "normal": 16, "best": 48}  # hypotheses in a beam
BRANCHES = 2.5  # of the trie, for each word that it is to find
LONGEST_TOKEN = 40
OVERRUN = 8  # words that a search with no finished sentence goes on for
GLYPHS_A_WORD = 1.6
Mask = Callable[[str], Floats]


def search(run: GenerationState, prompt: Prompt, guide: "GuideReading | None", attempt: int) -> list[Proposal]:
    """Each contestant's best few sentences. A later attempt is wider, and asks less of their length."""
    lengths = _lengths(run, prompt, attempt)
    width = WIDTHS[run.settings.effort] * (1 + attempt)
    # The consensus goes first, since it is as much work as all the others.
    seeded = zip(reversed(run.contestants), run.random.spawn(len(run.contestants)), strict=True)
    searches = [BeamSearch(replace(run, random=random), prompt, name, width, lengths) for name, random in seeded]
    with ThreadPoolExecutor(2) as pool:  # more threads would only wait for Python's lock
        while active := [each for each in searches if each.beam]:
            proposed = list(pool.map(BeamSearch.propose, active))
            if guide:
                proposed = guide.rescore(
                    proposed,
                    run.penalties.guide,
                    width * run.penalties.guided // 16,
                    lambda text: run.constraints.progress(text)[0],
                )
            for each, hypotheses in zip(active, proposed, strict=True):
                each.keep(hypotheses)
    texts = [(each.name, text[len(prompt.opening) :]) for each in reversed(searches) for text in each.best()]
    return as_proposals(run, prompt, texts) if texts else []


def _lengths(run: GenerationState, prompt: Prompt, attempt: int) -> tuple[int, int, int]:
    """The fewest words, those after which the best so far is taken, and the most. Short ones make most sense."""
    settings, habits = run.settings, run.context.corpus.habits
    scale, characters_a_word = (1, 5.5) if habits.has_words else (GLYPHS_A_WORD, 1.2)
    usual = habits.usual_words if run.context.unit.ends_at_stop else habits.short_words // 2
    allowed = min(settings.max_words or 1000, settings.longest / characters_a_word)
    drawn = scale * run.random.integers(*run.penalties.least, endpoint=True)
    least = 0 if attempt > 1 else min(drawn, usual, 0.65 * allowed)  # which leaves room to find an end
    least = max(1, round(least), settings.min_words or 0)
    asked = max(least, (settings.min_chars or 0) / characters_a_word, len(first_hypothesis(prompt)[0].words) + 3)
    enough = round(max(asked, min(drawn, habits.usual_words)) + scale * run.penalties.spread)
    return least, enough, round(enough + scale * OVERRUN * 3**attempt)


class BeamSearch:
    def __init__(self, run: GenerationState, prompt: Prompt, name: str, width: int, lengths: tuple[int, int, int]):
        members = np.flatnonzero(run.contestants[name]).tolist()
        self.name, self._run, self._lengths = name, run, lengths
        self._width, self._proposals = width, width
        self._openings = width * run.penalties.openings // 16
        if run.guide:
            self._width, self._proposals = (
                width * run.penalties.guided_width // 16,
                width * run.penalties.proposals // 16,
            )
        self._network, self._weights = run.network.of_members(members), run.contestants[name][members]
        self._characters = run.network.alphabet.characters
        self._banned = run.constraints.foreign_words(prompt.voice, prompt.opening)
        first, self._typed = first_hypothesis(prompt)
        self.beam = [first]
        self._state = prompt.state.of_members(members)  # a row for each hypothesis
        self._states: list[State] = []  # of the trie in hand
        self._finished: list[tuple[float, str]] = []
        self._step = 0

    def propose(self) -> list[Hypothesis]:
        """The beam's best continuations by one token."""
        run, self._states = self._run, []
        is_opening = self._step < run.penalties.opening_words
        # Hypotheses compete only with those that lack as many included words, so each finds its best place.
        groups: defaultdict[tuple[int, frozenset[str]], list[int]] = defaultdict(list)
        for row, hypothesis in enumerate(self.beam):
            groups[run.constraints.progress(hypothesis.text)].append(row)
        found = []
        for (_, wanted), rows in groups.items():
            if is_opening:
                drawn = np.resize(rows, max(len(rows), self._openings)).tolist()
                found += self._spell(drawn, run.mask.after, count=None)
            else:
                found += self._spell(rows, run.mask.after, self._proposals // (len(groups) if run.guide else 1))
            if wanted and not (self._typed and not self._step):
                found += self._spell(rows, cache(partial(run.mask.towards, wanted)), max(6, self._width // 2))
        return list({each.text: each for each in found}.values())

    def keep(self, proposed: list[Hypothesis]) -> None:
        """Set the finished ones aside, and make the best of the rest the beam."""
        run, (least, enough, most) = self._run, self._lengths
        for each in proposed if self._step < run.penalties.opening_words else ():
            assert each.parent
            each.score -= (1 - run.penalties.opening_weight) * (each.score - each.parent.score)
        self._step += 1
        weight = self._step - (1 - run.penalties.opening_weight) * min(self._step, run.penalties.opening_words)
        groups: defaultdict[int, list[Hypothesis]] = defaultdict(list)
        for each in sorted(proposed, key=attrgetter("rank"), reverse=True):
            if each.is_finished:
                if len(each.words) >= least and run.constraints.allow(each.text) and run.constraints.is_new(each.text):
                    off_topic = run.penalties.off_topic * run.constraints.progress(each.text)[0]
                    self._finished.append((each.score / weight - off_topic, each.text))
            elif max(self._step, len(each.words)) < (enough if self._finished else most):
                groups[run.constraints.progress(each.text)[0]].append(each)
        self.beam = sorted((h for group in groups.values() for h in group[: self._width]), key=attrgetter("source"))
        if self.beam:
            steps, rows, symbols = np.array([each.source for each in self.beam]).T
            before = State.joined([self._states[step].take(rows[steps == step]) for step in np.unique(steps)])
            self._state = self._network.advance(before, np.arange(len(rows)), symbols)

    def best(self) -> list[str]:
        return [text for _, text in heapq.nlargest(self._run.penalties.finalists, self._finished)]

    def _spell(self, rows: list[int], mask: Mask, count: int | None) -> list[Hypothesis]:
        """About the best `count` continuations of these hypotheses; or, with None, one drawn at random for each."""
        run = self._run
        state, parents = self._state.take(rows), [self.beam[row] for row in rows]
        tokens = ["" if self._step else self._typed] * len(rows)
        masks = [mask(token) for token in tokens] if self._step else [self._first_mask(mask)] * len(rows)
        ranks, logs = np.array([parent.rank for parent in parents], np.float32), np.zeros(len(rows), np.float32)
        found: list[Hypothesis] = []
        stops = np.zeros(len(rows))
        for _ in range(LONGEST_TOKEN):
            surprisals = np.array(masks)
            chances = self._chances(state) * (surprisals > -np.inf)
            gains = np.log(truncate(chances, run.settings) + TINY)
            # The frequency penalty is looked ahead to, letter by letter, so that rare words live to be spelt.
            promise = ranks[:, None] + gains + max(run.penalties.frequency, 1e-6) * surprisals
            if count is None:
                at = np.arange(len(tokens))
                symbols = draw(chances ** (1 / run.penalties.opening_temperature) + TINY**1.2, run.settings, run.random)
            else:
                branches = min(int(BRANCHES * count), promise.size - 1)
                at, symbols = np.divmod(np.argpartition(-promise.ravel(), branches)[:branches], promise.shape[1])
            ranks, logs = promise[at, symbols], logs[at] + gains[at, symbols]
            floor = heapq.nlargest(count, (h.rank for h in found))[-1] if count and len(found) >= count else -np.inf
            noise = run.penalties.noise * run.settings.temperature * run.random.gumbel(-np.euler_gamma, size=len(at))
            growing = []
            for index in np.flatnonzero((ranks > floor) & (logs > -60)).tolist():
                row, symbol = int(at[index]), int(symbols[index])
                parent, token = parents[row], tokens[row] + self._characters[symbol]
                is_indent = not (parent.text or token.strip(" ") or run.context.unit.ends_at_stop)
                if is_indent or not ends_token(token[-1]):
                    growing.append((index, parent, token))
                elif new := extended(run, parent, token, self._banned):
                    new.log_probability, new.source = float(logs[index]), (len(self._states), row, symbol)
                    new.penalty -= run.penalties.ending * stops[row] * new.is_finished
                    new.score = parent.score + new.log_probability - new.penalty
                    new.noise = parent.noise + float(noise[index])
                    found.append(new)
            self._states.append(state)
            if not growing:
                break
            kept, parents, tokens = map(list, zip(*growing, strict=True))
            ranks, logs, masks = ranks[kept], logs[kept], [mask(token) for token in tokens]
            stops = gains[at[kept], symbols[kept]]
            state = self._network.advance(state, at[kept], symbols[kept])
        return found

    def _chances(self, state: State) -> Floats:
        """(rows, symbols). In prose, the end of a paragraph counts as a space: the next round decides which it is."""
        chances: Floats = self._weights @ state.probabilities
        if self._run.context.unit.ends_at_stop:
            if " " in self._characters:
                chances[:, self._characters.index(" ")] += chances[:, BOUNDARY]
            chances[:, BOUNDARY] = 0
        return chances

    def _first_mask(self, mask: Mask) -> Floats:
        if self._typed:
            return self._run.mask.after_typed(self._typed)
        if self.beam[0].text:
            return mask("")
        context = self._run.context
        needs_capital = context.unit.ends_at_stop and context.corpus.habits.capitalised
        unfit = "\n,;:" + STOPS + " " * context.unit.ends_at_stop
        fit = [each not in unfit and not (needs_capital and each.islower()) for each in self._characters]
        return np.where(fit, mask(""), np.float32(-np.inf))
