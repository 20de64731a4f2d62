"""Telling a name from another word with a capital. The surest sign is that it falls into short pieces."""

import math
from typing import Literal

import regex

from stoicgen.translation.tokenisers import UNKNOWN, Tokeniser

DETERMINER = r"(?i:d(?:er|ie|as|e[mns])|(?:[kmsd]?ein|ihr|unser|dies|jed)(?:e[mnrs]?)?|[aiu]m|vom|zu[mr]|beim|ins)"
_PREPOSITION = r"(?:an|auf|aus|bei|für|in|mit|von|vor|zu)"
# German's nouns have capitals too, but it is they that follow articles, numbers and adjectives.
_BEFORE_NOUN = regex.compile(
    rf"\b(?:(?:{DETERMINER}|(?i:zwei|drei|vier|viele|mehrere|einige|paar))(?: \p{{Ll}}+e[mnrs]?,?)*"
    rf"|{_PREPOSITION}(?: \p{{Ll}}+e[mnrs]?,?)+|(?!hinter|unter)\p{{Ll}}{{4,}}e[mrs]) \Z"
)
_BEFORE_NAME = regex.compile(rf"\b(?:Herrn?|(?<!{DETERMINER} |e[nr]? )Frau|Dr\.|namens|heißt?e?) \Z")
_NOUN_ENDING = regex.compile(r"(?:e[lr]?n|ung|e)\Z")
# In English, a first word that these follow is a verb.
_AFTER_VERB = regex.compile(
    r" (?:an?|the|th[ie]se?|that|those|my|your|his|her|our|their|I|me|you|he|him|she|it|we|us|they|them|\w+self"
    r"|up|down|out|off|on|in|to|of|at|for|with|over|away|back|here|there)\b"
)
_NO_NAME = regex.compile(r"Wh(?:en|ere|at|ich|ose|om?|y)|Maybe|Both|None|(?:Any|Every|Some|No)(?:one|body|thing)")
_FIRST_WORD = regex.compile(r"\W*|.*: \W*")
# Of the mean length of a word's pieces, over that of the vocabulary's: a name stays below these.
IF_LIKE_A_WORD, IF_ENDING_LIKE_ONE, IF_UNMARKED, IF_FIRST = 0.28, 0.4, 0.52, 0.6
LEAST_MEAN = 3  # characters

Guess = Literal["name", "doubtful", "rare"]


def guess_name(found: regex.Match[str], source: Tokeniser) -> Guess | None:
    """A doubtful word is a name unless the models turn out to know it. A rare one is no name, but may be unknown."""
    word, before = found[0], found.string[max(0, found.start() - 60) : found.start()]
    written, small = (tokens[:-1] for tokens in source.encode([word, word.lower()]))
    if source.language == "de" and not _BEFORE_NAME.search(before):
        if "-" in word and word.rpartition("-")[2] in source:
            return None
        limit = IF_ENDING_LIKE_ONE if _NOUN_ENDING.search(word) else IF_UNMARKED if before else IF_FIRST
        limit = IF_LIKE_A_WORD if _BEFORE_NOUN.search(before) else limit
    elif _FIRST_WORD.fullmatch(before):
        is_word = _AFTER_VERB.match(found.string, found.end()) or _NO_NAME.fullmatch(word)
        limit = IF_LIKE_A_WORD if is_word else IF_FIRST
    else:
        limit = math.inf
    if UNKNOWN in written:
        return "name" if limit >= IF_UNMARKED or len(written) > 1 else None
    pieces = len(written) if limit == math.inf else min(len(written), len(small))
    if pieces == 1:
        return None
    if source.unit == "characters":  # their length says nothing
        return "doubtful" if limit == math.inf else None
    length = len(word) / pieces / max(LEAST_MEAN, source.mean_length)
    return "doubtful" if length < limit else "rare" if length < IF_FIRST else None
