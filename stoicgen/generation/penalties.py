"""What the search takes from a word's log-probability. Likelihood alone says the same few things for ever.

All are in nats. They go by counts in the corpus and in the text so far, never by particular words, so suit any text.
"""

import math
from dataclasses import dataclass

from stoicgen.scoring.inputs import Context
from stoicgen.text.words import word_hash

RARE = 3  # uses in the corpus
CHANCE = 1.5  # times its rate in the corpus, at which a text may use a word freely
PAIR_SHARE = 0.8  # of a word's frequency that is its frequency after the word before, rather than anywhere
NOISE = 2.0  # for a pair that the noise falls on


@dataclass(frozen=True)
class Penalties:
    frequency: float = 0.4  # of a word's log-frequency, which favours words that suit the sentence over stock phrases
    rare_word: float = 2.0  # the members can't know how to use a word that they hardly met
    library_word: float = 1.5  # of the logarithm of how far a base model's library uses a word more than the corpus
    repetition: float = 1.5  # of the logarithm of how far the text overuses a word; and for a pair said lately
    copied_run: float = 0.6  # five words in a row from the corpus
    comma: float = -0.5  # a bonus: the likeliest sentences have fewer than their authors'
    # The share of word pairs that each round avoids, at temperature 1. Unlike a random bonus, it promotes no bad word.
    noise: float = 0.2

    def of_word(self, word: str, earlier: tuple[str, ...], context: Context, salt: int, temperature: float) -> float:
        """For a word that follows these in its sentence."""
        lexicon, pair = context.corpus.lexicon, (earlier[-1] if earlier else "", word)
        count, hashes = lexicon.count(word), tuple(map(word_hash, pair))
        frequency = max(1, count) / max(1, lexicon.total)
        after = context.corpus.phrases.pair_count(*hashes) / (lexicon.count(pair[0]) + 10)
        said, said_in_all = context.times_said(word)
        lately = (1 + said) / (1 + CHANCE * frequency * said_in_all)
        here = (1 + 3 * earlier.count(word)) / (1 + 10 * CHANCE * frequency * len(earlier))
        in_library = context.corpus.library_rates.get(word, 0) / 1e6
        is_repeated_pair = bool(earlier) and pair in context.recent_pairs
        lot = hash((salt, *hashes)) % 997 / 997  # whole numbers hash the same in every process
        return (
            self.frequency * math.log(frequency + PAIR_SHARE * (after - frequency)) * (count > 0)
            + self.rare_word * (count < RARE)
            + self.library_word * math.log(max(1, in_library / frequency))
            + self.repetition * (math.log(max(1, lately) * max(1, here)) + is_repeated_pair)
            + NOISE * max(1, temperature) * (lot < self.noise * min(temperature, 2))
        )


UNGUIDED = Penalties()
GUIDED = Penalties(frequency=0.35, library_word=1.0, copied_run=0.3, comma=-0.8, noise=0.05)
