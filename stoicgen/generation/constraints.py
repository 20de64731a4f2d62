"""What a sentence must be to enter the contest at all."""

from collections.abc import Set
from itertools import pairwise

import regex

from stoicgen.errors import WishError
from stoicgen.generation.settings import Settings
from stoicgen.scoring.inputs import Context
from stoicgen.scoring.novelty import SHORTEST_COPIED_LINE, copies_line
from stoicgen.text.alphabet import Alphabet
from stoicgen.text.cleaning import lay_out, normalise
from stoicgen.text.words import GLYPH, LETTER, fold, word_hash, words_of

SHORTEST_LIMIT = 40  # characters that any unit may have, however short the corpus's are
TOKEN = regex.compile(rf"{GLYPH.pattern}|[\S--{GLYPH.pattern}]+", regex.V1)


class Constraints:
    def __init__(self, settings: Settings, context: Context, alphabet: Alphabet, topic_words: frozenset[str]) -> None:
        self._settings, self._context, self._habits = settings, context, context.corpus.habits
        self._topic_words = topic_words
        self._topic = self._pattern(sorted(topic_words)) if topic_words else None
        self.wanted = [fold(phrase.strip()) for phrase in settings.include if phrase.strip()]
        self._wanted = [self._pattern([phrase]) for phrase in self.wanted]
        unwanted = [fold(phrase.strip()) for phrase in settings.exclude if phrase.strip()]
        self._unwanted = self._pattern(unwanted) if unwanted else None
        self._said: set[str] = set()
        for text in settings.avoid:
            for form in (text, lay_out(normalise(text), "prose")):  # it may be hard-wrapped
                for unit in [*form.split("\n"), *context.unit.split(form, self._habits.abbreviations)]:
                    self.note_said(unit)
        self._check_possible(alphabet)

    @property
    def are_given(self) -> bool:
        settings = self._settings
        lengths = (settings.min_words, settings.max_words, settings.min_chars, settings.max_chars)
        return bool(self.wanted or self._unwanted or settings.ends_with or any(lengths))

    def room(self, opening: str) -> int:
        """How many characters may be added to an opening. What runs longer is dropped, never cut."""
        settings = self._settings
        asked = max(9 * (settings.min_words or 0), 2 * (settings.min_chars or 0))
        return min(max(SHORTEST_LIMIT, 2 * self._habits.long_characters, asked), settings.longest - len(opening))

    def note_said(self, text: str) -> None:
        self._said.add(_gist(text))

    def allow(self, text: str) -> bool:
        """The user's wishes, and nothing said twice."""
        settings, words = self._settings, len(words_of(text))
        # A speaker's name comes again and again.
        may_recur = self._context.kind == "verse" and words < SHORTEST_COPIED_LINE and not settings.avoid
        return (
            (settings.min_words or 0) <= words <= (settings.max_words or words)
            and (settings.min_chars or 0) <= len(text) <= settings.longest
            and fold(text).endswith(fold(settings.ends_with or ""))
            and not self.has_excluded(text)
            and not self.missing(text)
            and (may_recur or _gist(text) not in self._said)
        )

    def is_new(self, text: str) -> bool:
        """Not one of the corpus's own lines or items."""
        return not copies_line(text, len(words_of(text)), self._context)

    def is_well_spelt(self, opening: str, added: str) -> bool:
        """Of the corpus's words or, in a list of names, with no two characters together that the list never has."""
        corpus = self._context.corpus
        if self._settings.invent:
            return True
        if self._habits.has_words:
            return all(word in corpus.lexicon for word in set(words_of(opening + added)) - set(words_of(opening)))
        pairs = pairwise(map(word_hash, f"\n{opening}"[-1] + added + "\n"))
        return not self._habits.has_character_pairs or all(corpus.phrases.pair_count(*pair) for pair in pairs)

    def foreign_words(self, voice: str | None, opening: str) -> Set[str]:
        """Those that a voice all but never uses, unless the user asked for them."""
        asked = words_of(" ".join([opening, *self.wanted]))
        return set(self._context.corpus.foreign_words.get(voice or "", ())).difference(asked)

    def has_excluded(self, text: str) -> bool:
        return self._unwanted is not None and self._unwanted.search(fold(text)) is not None

    def missing(self, text: str) -> list[str]:
        folded = fold(text)
        return [phrase for phrase, found in zip(self.wanted, self._wanted, strict=True) if not found.search(folded)]

    def progress(self, text: str) -> tuple[int, frozenset[str]]:
        """How many tokens of the included phrases a text lacks, and those that could come next. A topic is one more."""
        written, lacking, following = TOKEN.findall(fold(text)) if self.wanted else [], 0, set()
        for tokens in map(TOKEN.findall, self.missing(text)):
            begun = next(
                size for size in range(len(tokens) - 1, -1, -1) if not size or written[-size:] == tokens[:size]
            )
            lacking += len(tokens) - begun
            following.add(tokens[begun])
        if self.is_off_topic(text):
            return lacking + 1, self._topic_words | following
        return lacking, frozenset(following)

    def is_off_topic(self, text: str) -> bool:
        return self._topic is not None and not self._topic.search(fold(text))

    def check_opening(self, opening: str) -> None:
        """The seed's unfinished sentence must leave room for the wishes."""
        settings = self._settings
        if self.has_excluded(opening):
            raise WishError("the seed has a word that is excluded; change one of them")
        if len(words_of(opening)) > (settings.max_words or len(opening)) or len(opening) >= settings.longest:
            raise WishError("the seed's last sentence is already too long; raise max-words or max-chars")

    def unmet(self, written: int) -> WishError:
        unit = self._context.unit
        what = f"{unit.name} after {written:,}" if written else unit.name
        if self.are_given:
            mend = ", or raise the effort" * (self._settings.effort == "sample" and unit.follows_on)
            return WishError(f"found no new {what} that meets all the wishes; loosen them{mend}")
        if written or self._settings.avoid or not unit.follows_on:
            return WishError(f"found no new {what}; ask for fewer, shorten the seed or raise the temperature")
        mend = "; if the text has no sentence ends, train with --kind verse" * unit.ends_at_stop
        return WishError(f"the members finished no {what}; train them for longer{mend}")

    def _pattern(self, phrases: list[str]) -> regex.Pattern[str]:
        def bounded(phrase: str) -> str:
            before = rf"(?<!{LETTER.pattern})" if LETTER.match(phrase[0]) else ""
            after = rf"(?!{LETTER.pattern})" if LETTER.match(phrase[-1]) else ""
            return before + regex.escape(phrase) + after

        # Parts of a name count: "ann" is in "hannah".
        return regex.compile("|".join(map(regex.escape if self._context.is_names else bounded, phrases)), regex.V1)

    def _check_possible(self, alphabet: Alphabet) -> None:
        settings, corpus = self._settings, self._context.corpus
        if settings.ends_with and self._context.unit.ends_at_stop:
            raise WishError("ends-with is for items and lines of verse, and these models write prose; try --include")
        letters = set(fold(alphabet.characters))
        for phrase in filter(None, [*self.wanted, fold(settings.ends_with or "")]):
            if self.has_excluded(phrase):
                raise WishError(f'"{phrase}" is both included and excluded; keep one')
            if outside := set(phrase) - letters:
                raise WishError(f'"{phrase}" has "{min(outside)}", which the models have never seen')
        for phrase in self.wanted if self._habits.has_words and not settings.invent else ():
            if not all(word in corpus.lexicon for word in words_of(phrase)):
                raise WishError(f'"{phrase}" is not in the corpus; choose another word, or pass --invent')
        wanted_words = {word for phrase in self.wanted for word in words_of(phrase)}
        if not self._context.is_names and len(wanted_words) > (settings.max_words or len(wanted_words)):
            raise WishError(f"{len(wanted_words)} included words don't fit in {settings.max_words}; raise max-words")
        if max(sum(map(len, wanted_words)), settings.min_words or 0, len(settings.ends_with or "")) > settings.longest:
            raise WishError(f"what is asked for doesn't fit in {settings.longest} characters; raise max-chars")


def _gist(text: str) -> str:
    """The same for a sentence however it was punctuated, quoted or capitalised."""
    return " ".join(words_of(text)) or text.strip()
