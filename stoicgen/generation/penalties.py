"""What the search adds to the members' log-probabilities. Likelihood alone says the same few things for ever.

All are in nats. They go by counts in the corpus and in the text so far, never by particular words, so suit any text.
"""

import math
from dataclasses import dataclass

from stoicgen.scoring.inputs import Context
from stoicgen.text.words import word_hash

RARE = 3  # uses in the corpus
CHANCE = 1.5  # times its rate in the corpus, at which a text may use a word freely


@dataclass(frozen=True)
class Penalties:
    frequency: float = 0.25  # of a word's log-frequency, which favours words that suit their place over common ones
    rare_word: float = 2.0  # the members can't know how to use a word that they hardly met
    repeated_word: float = 1.5  # of the logarithm of how far the text has overused it
    repeated_pair: float = 2.0  # said lately. Within a sentence, no pair comes twice
    ending: float = 0
    short: float = 0
    pair_share: float = 0
    copied_run: float = 1.0  # five words in a row from the corpus
    comma: float = -0.3  # a bonus: the likeliest sentences have fewer than their authors'
    noise: float = 0.4  # the scale of Gumbel noise on each word, at temperature 1; it ranks hypotheses, not sentences
    openings: int = 4
    opening_words: int = 2
    opening_weight: float = 0.5
    opening_temperature: float = 1.0
    least: tuple[int, int] = (7, 11)
    spread: int = 4
    finalists: int = 2
    guide: float = 0  # the share of a word's log-probability that is the guide's, not the contestant's
    off_topic: float = 0.4  # a word, for a sentence with none of the topic's words
    proposals: int = 64
    guided: int = 12
    guided_width: int = 6

    def of_word(self, word: str, earlier: tuple[str, ...], context: Context) -> float:
        """For a word that follows these in its sentence."""
        lexicon = context.corpus.lexicon
        count = lexicon.count(word)
        frequency = max(1, count) / max(1, lexicon.total)
        said, said_in_all = context.times_said(word)
        lately = (1 + said) / (1 + CHANCE * frequency * said_in_all)
        here = (1 + 3 * earlier.count(word)) / (1 + 10 * CHANCE * frequency * len(earlier))
        pair = (earlier[-1] if earlier else "", word)
        after = context.corpus.phrases.pair_count(*map(word_hash, pair)) / (lexicon.count(pair[0]) + 10)
        return (
            self.frequency * math.log(frequency + self.pair_share * (after - frequency)) * (count > 0)
            + self.rare_word * (count < RARE)
            + self.repeated_word * math.log(max(1, lately) * max(1, here))
            + self.repeated_pair * (bool(earlier) and pair in context.recent_pairs)
        )


UNGUIDED = Penalties()
GUIDED = Penalties(frequency=0.45, guide=0.7, openings=12, least=(9, 13), finalists=1)
