"""A sentence in the making, and the rules and costs of adding to it."""

import math
from dataclasses import dataclass
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from stoicgen.generation.proposals import Stage
from stoicgen.inference.panel import Floats
from stoicgen.scoring.novelty import copies_line
from stoicgen.text.alphabet import BOUNDARY
from stoicgen.text.phrases import COPY, RUN, stockness
from stoicgen.text.sentences import CLOSING, MARKS, STOPS, after_mark, ends_sentence, unbalanced
from stoicgen.text.words import WORD, fold, word_hash, words_of

WHOLE_WORD_SHARE = 0.02  # of the words that start with a seed's last letters, for those letters to count as a word


@dataclass(frozen=True)
class Costs:
    """In nats, set against a draft's log-likelihood. Likelihood alone gives dull text."""

    rarity: float = 0.25
    word: float = 0.0
    stock_word: float = 1.0
    stock_pair: float = 1.5
    said_word: float = 2.0  # lately, in this text
    said_pair: float = 3.0
    echoed_word: float = 3.0  # in this very sentence
    echoed_pair: float = 6.0
    borrowed_run: float = 0.0  # five words in a row from the corpus
    unseen_pair: float = 1.0
    invented_word: float = 2.0
    bi: float = 0.0
    word_noise: float = 0.0


class Draft(NamedTuple):
    text: str
    prefix: str  # of the word being spelt, folded
    words: tuple[str, ...]
    hashes: tuple[int, ...]  # of the last few words, which may reach back into the sentence before
    borrowed: int  # runs from the corpus, in a row
    open_marks: str
    cost: float
    is_complete: bool = False


class Rules:
    """For one round."""

    def __init__(self, stage: Stage, costs: Costs, least_words: int) -> None:
        self._stage, self._speller, self._costs = stage, stage.speller, costs
        self.least_words = least_words
        self._characters = stage.panel.alphabet.characters
        self._corpus = stage.context.corpus
        self._is_prose = stage.context.kind == "prose"
        self._most_words = stage.settings.max_words or 10**6
        self._word_costs: dict[tuple[str, str], tuple[int, float, float]] = {}

    def first(self, opening: str, before: str) -> tuple[Draft, Floats]:
        """The draft that an opening makes, and the symbols that may come first."""
        speller, lexicon = self._speller, self._corpus.lexicon
        found = list(WORD.finditer(fold(opening)))
        words, prefix = [each[0] for each in found], ""
        if found and found[-1].end() == len(opening) and not speller.is_glyph[self._symbol(opening[-1])]:
            longer = sum(count for _, count in lexicon.continuations(words[-1]))
            if longer and lexicon.count(words[-1]) < WHOLE_WORD_SHARE * longer:
                prefix = words.pop()
            mask = speller.after(prefix) if prefix else speller.word_ends
        else:
            mask = speller.after("")
        if not opening:
            may_be_small = not (self._is_prose and self._corpus.habits.capitalised)
            unfit = "\n,;:" + STOPS + (" " if self._is_prose else "")
            mask = mask * np.array([c not in unfit and (may_be_small or not c.islower()) for c in self._characters])
        hashes = tuple(map(word_hash, (words_of(before) + words)[1 - RUN :]))
        open_marks = "".join(opening[at] for at in unbalanced(opening)[0])
        return Draft(opening, prefix, tuple(words), hashes, 0, open_marks, 0), mask

    def extend(self, draft: Draft, symbol: int, share: float) -> Draft | None:
        """The draft with one more symbol, unless that breaks a rule."""
        speller, character = self._speller, self._characters[symbol]
        text, prefix, words, hashes, borrowed, open_marks, cost, _ = draft
        cost += self._costs.rarity * share
        folded = speller.folded[symbol]
        if speller.is_letter[symbol] or (prefix and folded == "'" and speller.goes_on(prefix, folded)):
            if not prefix and (len(words) >= self._most_words or self._runs_into_a_word(text)):
                return None
            return Draft(text + character, prefix + folded, words, hashes, borrowed, open_marks, cost)

        for word in (prefix, folded if speller.is_glyph[symbol] else ""):
            if word:
                word_key, word_cost = self._price(words, hashes, word)
                hashes = (*hashes[1 - RUN :], word_key)
                borrowed = borrowed + 1 if self._corpus.phrases.has_run(hashes) else 0
                if borrowed > COPY - RUN or len(words) >= self._most_words:
                    return None
                if self._stage.wishes.is_spoiled(text + character):
                    return None
                cost += word_cost + (self._costs.borrowed_run if borrowed else 0)
                words = (*words, word)

        if symbol == BOUNDARY:
            is_complete = True
        else:
            if character in MARKS:
                marks = after_mark(open_marks, character)
                if marks is None or len(marks) > 2:
                    return None
                open_marks = marks
            elif character == " " and self._is_prose and text.endswith(" "):
                return None
            text += character
            may_end = self._is_prose and not open_marks and (character in STOPS or character in CLOSING)
            is_complete = may_end and ends_sentence(text, self._corpus.habits.abbreviations)
        if is_complete and not self._may_end(text, len(words), at_boundary=symbol == BOUNDARY):
            return None
        return Draft(text, "", words, hashes, borrowed, open_marks, cost, is_complete)

    def _may_end(self, text: str, words: int, at_boundary: bool) -> bool:
        return (
            words >= self.least_words
            and not (at_boundary and self._is_prose)
            and not copies_line(text, words, self._stage.context)
            and self._stage.wishes.allow(text)
        )

    def _price(self, words: tuple[str, ...], hashes: tuple[int, ...], word: str) -> tuple[int, float]:
        """A word's hash, and its cost after these words."""
        costs, before = self._costs, words[-1] if words else ""
        if (before, word) not in self._word_costs:
            lexicon, context = self._corpus.lexicon, self._stage.context
            key, count = word_hash(word), lexicon.count(word)
            commonness = stockness(count, lexicon.total)
            meaning = 1 - stockness(count // 40, lexicon.total)
            size = (len(word) + 1) / 6
            cost = costs.word + costs.stock_word * commonness * size + (0 if count else costs.invented_word)
            cost += costs.said_word * meaning * size * (word in context.recent_words)
            cost -= costs.word_noise * meaning * self._stage.random.normal()
            if words:
                pair_count = self._corpus.phrases.pair_count(hashes[-1], key)
                pair_size = (len(before) + len(word) + 2) / 12
                cost += costs.stock_pair * stockness(3 * pair_count, lexicon.total) * pair_size if pair_count else costs.unseen_pair
                bigram = (max(0, pair_count - 0.7) + 10 * (count + 1) / lexicon.total) / (lexicon.count(before) + 10)
                cost += costs.bi * (max(-7, math.log(bigram)) + 3.5)
            cost += costs.said_pair * ((before, word) in context.recent_pairs)
            self._word_costs[before, word] = key, cost, costs.echoed_word * meaning
        key, cost, echo_cost = self._word_costs[before, word]
        if word in words:
            is_echo = word == before or (before, word) in pairwise(words)
            cost += costs.echoed_pair if is_echo else echo_cost
        return key, cost

    def _runs_into_a_word(self, text: str) -> bool:
        """After "others’", a letter would make one word that the lexicon never checked."""
        return text[-1:] in ("'", "’") and text[-2:-1].isalpha()

    def _symbol(self, character: str) -> int:
        return max(0, self._characters.find(character))
