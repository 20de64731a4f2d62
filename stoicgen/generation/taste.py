"""What each word costs a draft, beside its unlikelihood. Likelihood alone says the same few things for ever.

Costs are in nats. They go by shares of the corpus and by lengths, never by particular words, so they suit any text.
"""

from dataclasses import dataclass
from itertools import pairwise

from stoicgen.generation.proposals import Stage
from stoicgen.text.phrases import stockness
from stoicgen.text.words import word_hash

USUAL_WORD = 6  # characters, with its space. The search gains from a word by the character, so it pays that way too
GRAMMAR_WORD = 40  # times commoner than stock: such a word can't be done without


@dataclass(frozen=True)
class Costs:
    commonness: float = 0.42  # of a word's log-frequency; paid letter by letter, so that rare words live to be spelt
    word: float = -0.55  # below zero: long words are cheap by the character, and would crowd out the short
    stock_word: float = 0.25
    stock_pair: float = 0.5
    said_word: float = 2.4  # lately, in this text
    said_pair: float = 5.0
    # Each text also shuns a share of the corpus's pairs, as if it had said them. That keeps separate texts from
    # using the same favourites, at far less cost in fluency than noise does.
    shunned_share: float = 0.63
    echoed_word: float = 3.0  # in this very sentence
    echoed_grammar_word: float = 0.8
    echoed_pair: float = 6.0
    unseen_pair: float = 5.0
    rare_word: float = 3.0  # over its count: the members can't know how to use a word that they met once
    borrowed_run: float = -0.3  # five words in a row from the corpus: an idiom now and then steadies the grammar
    aside: float = 6.0  # an opening bracket
    luck: float = 0.1  # the spread of a word's random cost, at temperature 1


COSTS = Costs()


class Taste:
    """For one search."""

    def __init__(self, stage: Stage) -> None:
        self._stage = stage
        self._corpus = stage.context.corpus
        self._known: dict[tuple[str, str], tuple[int, float, float]] = {}

    def price(self, words: tuple[str, ...], word: str) -> tuple[int, float]:
        """A word's hash, and its cost after these words."""
        pair = (words[-1] if words else "", word)
        if pair not in self._known:
            self._known[pair] = self._appraise(*pair)
        key, cost, echo_cost = self._known[pair]
        if word in words:
            is_echo = word == pair[0] or pair in pairwise(words)
            cost += COSTS.echoed_pair if is_echo else echo_cost * words.count(word)
        return key, cost

    def _appraise(self, before: str, word: str) -> tuple[int, float, float]:
        """A word's hash, its cost, and what more it costs for each time that the sentence has used it."""
        stage, lexicon = self._stage, self._corpus.lexicon
        temperature = stage.settings.temperature
        key, count = word_hash(word), lexicon.count(word)
        meaning = 1 - stockness(count // GRAMMAR_WORD, lexicon.total)
        size = self._size(word)
        cost = COSTS.word + size * COSTS.stock_word * stockness(count, lexicon.total) + COSTS.rare_word / max(1, count)
        cost += size * meaning * COSTS.said_word * (word in stage.context.recent_words)
        cost += meaning * COSTS.luck * min(temperature, 10) ** 4 * stage.random.normal()
        if before:
            before_key = word_hash(before)
            pair_count = self._corpus.phrases.pair_count(before_key, key)
            size = (size + self._size(before)) / 2
            cost += (
                size * COSTS.stock_pair * stockness(3 * pair_count, lexicon.total) if pair_count else COSTS.unseen_pair
            )
            if (pair_count > 1 and self._shuns(before_key, key)) or (before, word) in stage.context.recent_pairs:
                cost += size * COSTS.said_pair
        elif not any(stage.context.recent_words) and self._shuns(key):  # a text's very first word
            cost += size * COSTS.said_pair
        return key, cost, COSTS.echoed_word * meaning + COSTS.echoed_grammar_word

    def _shuns(self, *keys: int) -> bool:
        lot = hash((self._stage.random_seed, *keys)) % 1000 / 1000  # whole numbers hash the same in every process
        return lot < COSTS.shunned_share * min(self._stage.settings.temperature, 1)

    def _size(self, word: str) -> float:
        return (len(word) + 1) / USUAL_WORD
