"""A sentence in the making, and the rules for adding to it."""

from typing import NamedTuple

import numpy as np

from stoicgen.generation import taste
from stoicgen.generation.proposals import Stage
from stoicgen.inference.session import Floats
from stoicgen.scoring.novelty import copies_line
from stoicgen.text.alphabet import BOUNDARY
from stoicgen.text.phrases import COPY, RUN
from stoicgen.text.sentences import BRACKETS, CLOSING, MARKS, STOPS, after_mark, ends_sentence, unbalanced
from stoicgen.text.words import APOSTROPHES, GLYPH, WORD, fold, word_hash, words_of

WHOLE_WORD_SHARE = 0.02  # of the words that start with a seed's last letters, for those letters to count as a word
DEEPEST_QUOTE = 2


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
    """For one search."""

    def __init__(self, stage: Stage, least_words: int) -> None:
        self.least_words = least_words
        self._stage, self._speller, self._corpus = stage, stage.speller, stage.context.corpus
        self._taste = taste.Taste(stage)
        self._characters = stage.panel.alphabet.characters
        self._is_prose = stage.context.kind == "prose"
        self._most_words = stage.settings.max_words or 10**6

    def first(self, opening: str, before: str) -> tuple[Draft, Floats]:
        """The draft that an opening makes, and the speller's shares for what may come first."""
        speller, lexicon = self._speller, self._corpus.lexicon
        found = list(WORD.finditer(fold(opening)))
        words, prefix, shares = [each[0] for each in found], "", speller.after("")
        if found and found[-1].end() == len(opening) and not GLYPH.match(opening[-1]):
            longer = sum(count for _, count in lexicon.continuations(words[-1]))
            if lexicon.count(words[-1]) < WHOLE_WORD_SHARE * longer:
                prefix = words.pop()
            shares = speller.after(prefix) if prefix else speller.word_ends
        if not opening:
            may_be_small = not (self._is_prose and self._corpus.habits.capitalised)
            unfit = "\n,;:" + STOPS + (" " if self._is_prose else "")
            shares = shares * np.array([c not in unfit and (may_be_small or not c.islower()) for c in self._characters])
        hashes = tuple(map(word_hash, (words_of(before) + words)[1 - RUN :]))
        open_marks = "".join(opening[at] for at in unbalanced(opening)[0])
        return Draft(opening, prefix, tuple(words), hashes, 0, open_marks, 0), shares

    def extend(self, draft: Draft, symbol: int, symbol_cost: float) -> Draft | None:
        """The draft with one more symbol, unless that breaks a rule."""
        speller, character = self._speller, self._characters[symbol]
        text, prefix, words, hashes, borrowed, open_marks, cost, _ = draft
        cost += symbol_cost
        folded = speller.folded[symbol]
        if speller.is_letter[symbol] or (prefix and folded == "'" and speller.goes_on(prefix, folded)):
            if not prefix and (len(words) >= self._most_words or _ends_in_apostrophe(text)):
                return None
            return Draft(text + character, prefix + folded, words, hashes, borrowed, open_marks, cost)

        for word in filter(None, (prefix, folded if speller.is_glyph[symbol] else "")):
            if len(words) >= self._most_words or not self._stage.wishes.allow_word(word, text + character):
                return None
            key, word_cost = self._taste.price(words, word)
            words, hashes = (*words, word), (*hashes[1 - RUN :], key)
            borrowed = borrowed + 1 if self._corpus.phrases.has_run(hashes) else 0
            if borrowed > COPY - RUN:
                return None
            cost += word_cost + taste.COSTS.borrowed_run * bool(borrowed)

        if character in MARKS:
            marks = after_mark(open_marks, character)
            if marks is None or len(marks) > max(DEEPEST_QUOTE, len(open_marks)):
                return None
            open_marks = marks
            cost += taste.COSTS.aside * (character in BRACKETS)
        if symbol == BOUNDARY:
            if self._is_prose:
                return None
            is_complete = True
        elif self._is_prose and character == " " and text.endswith(" "):
            return None
        else:
            text += character
            may_end = self._is_prose and not open_marks and (character in STOPS or character in CLOSING)
            is_complete = may_end and ends_sentence(text, self._corpus.habits.abbreviations)
        if is_complete and not self._may_end(text, len(words)):
            return None
        return Draft(text, "", words, hashes, borrowed, open_marks, cost, is_complete)

    def _may_end(self, text: str, words: int) -> bool:
        stage = self._stage
        return words >= self.least_words and not copies_line(text, words, stage.context) and stage.wishes.allow(text)


def _ends_in_apostrophe(text: str) -> bool:
    """After "others’", a letter would make one word that the lexicon never checked."""
    return len(text) > 1 and text[-1] in APOSTROPHES and text[-2].isalpha()
