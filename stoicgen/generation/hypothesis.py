"""A sentence in the making, and the rules for adding a token to it."""

import re
from collections.abc import Set
from dataclasses import dataclass
from itertools import pairwise

from stoicgen.generation.prompt import Prompt
from stoicgen.generation.state import GenerationState
from stoicgen.text.phrases import COPY, RUN
from stoicgen.text.sentences import MARKS, after_mark, ends_sentence, unbalanced
from stoicgen.text.words import is_unspaced, word_hash, words_of

DEEPEST_QUOTE = 2
COMMAS = frozenset(",，")
# An apostrophe inside a word is no quotation mark, and a straight one outside may be.
STRAIGHT_OPENING, STRAIGHT_CLOSING = re.compile(r"^'(?=\w)"), re.compile(r"(?<=[.,;!?])'")
INNER_APOSTROPHE = re.compile(r"(?<=\w)’(?=\w)")


@dataclass(slots=True, eq=False)
class Hypothesis:
    text: str
    words: tuple[str, ...]
    hashes: tuple[int, ...]  # of the last few words, which may reach back into the sentence before
    open_marks: str
    copied_runs: int = 0  # from the corpus, in a row
    is_finished: bool = False
    parent: "Hypothesis | None" = None
    log_probability: float = 0  # of the last token, to the contestant
    score: float = 0  # all tokens' log-probabilities, less their penalties
    source: tuple[int, int, int] = (0, 0, 0)  # the state and row that predicted the last symbol, and that symbol

    @property
    def token(self) -> str:
        return self.text[len(self.parent.text) :] if self.parent else ""


def first_hypothesis(prompt: Prompt) -> tuple[Hypothesis, str]:
    """The opening as far as its last whole token, and the rest of it."""
    opening = prompt.opening
    whole = next((at for at in range(len(opening), 0, -1) if ends_token(opening[at - 1])), 0)
    text, words = opening[:whole], words_of(opening[:whole])
    hashes = tuple(map(word_hash, (words_of(prompt.before) + words)[1 - RUN :]))
    open_marks = "".join(text[at] for at in unbalanced(text)[0])
    return Hypothesis(text, tuple(words), hashes, open_marks), opening[whole:]


def ends_token(character: str) -> bool:
    return character in " \n" or is_unspaced(character)


def extended(run: GenerationState, parent: Hypothesis, token: str, banned: Set[str]) -> Hypothesis | None:
    """With one more token, unless that breaks a rule. Its score has the penalties, but not yet the probability."""
    context, settings = run.context, run.settings
    text = parent.text + token.removesuffix("\n")
    is_blank = not token.strip() and not parent.text[-1:].strip()
    if is_blank or len(text.rstrip()) > settings.longest or run.constraints.has_excluded(text):
        return None
    words, hashes, copied_runs, open_marks = parent.words, parent.hashes, parent.copied_runs, parent.open_marks
    penalty = 0.0 if COMMAS.isdisjoint(token) else run.penalties.comma
    for word in words_of(token):
        hashes = (*hashes[1 - RUN :], word_hash(word))
        copied_runs = copied_runs + 1 if context.corpus.phrases.has_run(hashes) else 0
        is_repeat = word in words and (word == words[-1] or (words[-1], word) in pairwise(words))
        if is_repeat or word in banned or copied_runs > COPY - RUN:
            return None
        penalty += run.penalties.of_word(word, words, context, run.salt, settings.temperature)
        penalty += run.penalties.copied_run * bool(copied_runs)
        words = (*words, word)
    if len(words) > (settings.max_words or len(words)):
        return None
    if "'" in token or not MARKS.isdisjoint(token):
        for mark in STRAIGHT_CLOSING.sub("’", STRAIGHT_OPENING.sub("‘", INNER_APOSTROPHE.sub("", token))):
            after = after_mark(open_marks, mark) if mark in MARKS else open_marks
            if after is None or len(after) > max(DEEPEST_QUOTE, len(open_marks)):
                return None
            open_marks = after
    if context.unit.ends_at_stop:
        is_finished = not open_marks and ends_sentence(text.rstrip(), context.corpus.habits.abbreviations)
    elif (is_finished := token[-1] == "\n") and open_marks:
        return None
    text = text.rstrip() if is_finished else text
    return Hypothesis(text, words, hashes, open_marks, copied_runs, is_finished, parent, score=parent.score - penalty)
