"""Each contestant's own beam search for a sentence, a word at a time.

The first words are sampled, so that questions, dialogue and openings come as they do in the corpus.
"""

import heapq
from collections import defaultdict
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from functools import cache, partial
from operator import attrgetter
from typing import TYPE_CHECKING, NamedTuple

import numpy as np

from stoicgen.generation.hypothesis import Hypothesis, first_hypothesis
from stoicgen.generation.next_words import NextWords
from stoicgen.generation.prompt import Prompt
from stoicgen.generation.sampling import as_proposals
from stoicgen.generation.state import GenerationState, Proposal

if TYPE_CHECKING:
    from stoicgen.generation.guide import GuideReading


class Sizes(NamedTuple):
    """Of one contestant's search, at normal effort."""

    openings: int
    proposals: int  # next words, in all
    rescored: int  # of those, by the guide
    beam: int
    finalists: int  # that the jury sees


UNGUIDED, GUIDED = Sizes(4, 18, 0, 18, 6), Sizes(10, 64, 12, 6, 1)
EFFORTS = {"quick": 0.5, "normal": 1, "best": 3}
OPENING_WORDS = 2
OPENING_WEIGHT = 0.3  # of their scores. With more, the same few openings would always win
LEAST_WORDS = {"unguided": (7, 10), "guided": (9, 13)}  # drawn from these each round. Short sentences make most sense
SPREAD, OVERRUN = 2, 8  # words more that a search goes on for; and more again, until it has finished a sentence
OFF_TOPIC = 0.3  # nats a word, for a sentence with none of the topic's words
GLYPHS_A_WORD = 1.6


def search(run: GenerationState, prompt: Prompt, guide: "GuideReading | None", attempt: int) -> list[Proposal]:
    """Each contestant's best few sentences. A later attempt is wider, and asks less of their length."""
    lengths, scale = _lengths(run, prompt, attempt), EFFORTS[run.settings.effort] * (1 + attempt)
    sizes = Sizes(*(int(np.ceil(scale * size)) for size in (GUIDED if guide else UNGUIDED)))
    run = replace(run, salt=int(run.random.integers(2**32)))
    # The consensus goes first, since it is as much work as all the others.
    seeded = zip(reversed(run.contestants), run.random.spawn(len(run.contestants)), strict=True)
    searches = [BeamSearch(replace(run, random=random), prompt, name, sizes, lengths) for name, random in seeded]
    with ThreadPoolExecutor(2) as pool:  # more threads would only wait for Python's lock
        while active := [each for each in searches if each.beam]:
            proposed = list(pool.map(BeamSearch.propose, active))
            if guide:
                proposed = guide.rescore(proposed, sizes.rescored, lambda text: run.constraints.progress(text)[0])
            for each, hypotheses in zip(active, proposed, strict=True):
                each.keep(hypotheses)
    texts = [(each.name, text[len(prompt.opening) :]) for each in reversed(searches) for text in each.best()]
    return as_proposals(run, prompt, texts) if texts else []


def _lengths(run: GenerationState, prompt: Prompt, attempt: int) -> tuple[int, int, int]:
    """The fewest words, those after which the best sentence so far is taken, and the most."""
    settings, habits = run.settings, run.context.corpus.habits
    scale, characters_a_word = (1, 5.5) if habits.has_words else (GLYPHS_A_WORD, 1.2)
    drawn = scale * int(run.random.integers(*LEAST_WORDS["guided" if run.guide else "unguided"], endpoint=True))
    usual = habits.usual_words if run.context.unit.ends_at_stop else habits.short_words // 2
    allowed = 0.65 * min(settings.max_words or 1000, settings.longest / characters_a_word)  # with room to find an end
    least = max(1, settings.min_words or 0, 0 if attempt > 1 else round(min(drawn, usual, allowed)))
    asked = max(least, (settings.min_chars or 0) / characters_a_word, len(first_hypothesis(prompt)[0].words) + 3)
    enough = round(max(asked, min(drawn, habits.usual_words)) + scale * SPREAD)
    return least, enough, round(enough + scale * OVERRUN * 3**attempt)


class BeamSearch:
    """Hypotheses compete only with those that lack as many included words, so that each word finds its best place."""

    def __init__(self, run: GenerationState, prompt: Prompt, name: str, sizes: Sizes, lengths: tuple[int, int, int]):
        self.name, self._run, self._sizes, self._lengths = name, run, sizes, lengths
        first, self._typed = first_hypothesis(prompt)
        self.beam = [first]
        self.next_words = NextWords(run, prompt, name, self._typed)
        self._finished: list[tuple[float, str]] = []
        self._step = 0

    def propose(self) -> list[Hypothesis]:
        """The beam's best continuations by one token."""
        run, sizes, spell = self._run, self._sizes, partial(self.next_words.spell, self.beam)
        groups: defaultdict[tuple[int, frozenset[str]], list[int]] = defaultdict(list)
        for row, hypothesis in enumerate(self.beam):
            groups[run.constraints.progress(hypothesis.text)].append(row)
        found = []
        for (_, wanted), rows in groups.items():
            if self._step < OPENING_WORDS:
                found += spell(np.resize(rows, max(len(rows), sizes.openings)).tolist(), run.mask.after, None)
            else:
                found += spell(rows, run.mask.after, max(sizes.beam, sizes.proposals // len(groups)))
            if wanted and (self._step or not self._typed):
                found += spell(rows, cache(partial(run.mask.towards, wanted)), max(4, sizes.beam // 2))
        return list({each.text: each for each in found if not each.is_finished or self._is_fit(each)}.values())

    def keep(self, proposed: list[Hypothesis]) -> None:
        """Set the finished ones aside, and make the best of the rest the beam."""
        constraints, (_, enough, most) = self._run.constraints, self._lengths
        for each in proposed if self._step < OPENING_WORDS else ():
            # An included word is charged in full, or it would always come first.
            if each.parent and constraints.progress(each.text)[0] == constraints.progress(each.parent.text)[0]:
                each.score -= (1 - OPENING_WEIGHT) * (each.score - each.parent.score)
        self._step += 1
        weight = self._step - (1 - OPENING_WEIGHT) * min(self._step, OPENING_WORDS)
        groups: defaultdict[int, list[Hypothesis]] = defaultdict(list)
        for each in sorted(proposed, key=attrgetter("score"), reverse=True):
            lacking = constraints.progress(each.text)[0]
            if not each.is_finished:
                groups[lacking].append(each)
            else:
                self._finished.append((each.score / weight - OFF_TOPIC * lacking, each.text))
        longest = enough if self._finished else most
        best = (each for group in groups.values() for each in group[: self._sizes.beam])
        self.beam = sorted((h for h in best if max(self._step, len(h.words)) < longest), key=attrgetter("source"))
        if self.beam:
            self.next_words.go_on_from(self.beam)

    def best(self) -> list[str]:
        return [text for _, text in heapq.nlargest(self._sizes.finalists, self._finished)]

    def _is_fit(self, finished: Hypothesis) -> bool:
        constraints, text = self._run.constraints, finished.text
        return len(finished.words) >= self._lengths[0] and constraints.allow(text) and constraints.is_new(text)
