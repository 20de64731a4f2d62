"""What a sentence must be to enter the contest at all."""

import regex

from stoicgen.errors import WishError
from stoicgen.generation.settings import Settings
from stoicgen.scoring.inputs import Context
from stoicgen.text.alphabet import Alphabet
from stoicgen.text.sentences import split_sentences
from stoicgen.text.words import LETTER, fold, words_of


class Wishes:
    def __init__(self, settings: Settings, context: Context, alphabet: Alphabet) -> None:
        self._settings = settings
        self._context = context
        self.wanted = [fold(phrase.strip()) for phrase in settings.include if phrase.strip()]
        # Parts of a name count: "ann" is in "hannah".
        self._whole_words = context.corpus.habits.has_words or context.kind != "items"
        self._wanted = [self._pattern([phrase]) for phrase in self.wanted]
        unwanted = [fold(phrase.strip()) for phrase in settings.exclude if phrase.strip()]
        self._unwanted = self._pattern(unwanted) if unwanted else None
        self._foreign: set[str] = set()
        self._said: set[str] = set()
        for text in settings.avoid:
            self.note_said(text)
        self._check_possible(alphabet)

    @property
    def are_given(self) -> bool:
        settings = self._settings
        return bool(self.wanted or self._unwanted or settings.min_words or settings.max_words or settings.max_chars)

    def note_said(self, text: str) -> None:
        units = text.split("\n")
        if self._context.kind == "prose":
            units += split_sentences(text, self._context.corpus.habits.abbreviations)
        self._said.update(map(_gist, units))

    def allow(self, text: str) -> bool:
        settings, words = self._settings, words_of(text)
        may_recur = self._context.kind == "verse" and len(words) < 4 and not settings.avoid  # a speaker's name
        return (
            (settings.min_words or 0) <= len(words) <= (settings.max_words or len(words))
            and len(text) <= settings.longest
            and not self.is_spoiled(text)
            and not self.missing(text)
            and (may_recur or not self.was_said(text))
        )

    def was_said(self, text: str) -> bool:
        return _gist(text) in self._said

    def keep_to(self, voice: str | None) -> None:
        """Leave out the words that are foreign to a voice, unless they are wished for."""
        wanted = {word for phrase in self.wanted for word in words_of(phrase)}
        self._foreign = set(self._context.corpus.foreign_words.get(voice or "", ())) - wanted

    def allow_word(self, word: str, text: str) -> bool:
        """For a draft whose text has just ended that word."""
        return word not in self._foreign and not self.is_spoiled(text)

    def progress(self, text: str) -> tuple[float, list[str]]:
        """How many wished-for words a draft has, counting one begun; and the letters that would take that on."""
        folded, missing = fold(text), self.missing(text)
        begun, letters = 0.0, []
        for phrase in missing:
            for length in range(len(phrase) - 1, -1, -1):
                runs_on = folded[: len(folded) - length][-1:].isalpha() and self._context.corpus.habits.has_words
                if folded.endswith(phrase[:length]) and not runs_on:
                    begun = max(begun, (length / len(phrase)) ** 0.5)
                    letters.append(phrase[length])
                    break
        return len(self.wanted) - len(missing) + begun, letters

    def is_spoiled(self, text: str) -> bool:
        return self._unwanted is not None and self._unwanted.search(fold(text)) is not None

    def missing(self, text: str) -> list[str]:
        folded = fold(text)
        return [phrase for phrase, found in zip(self.wanted, self._wanted, strict=True) if not found.search(folded)]

    def check_opening(self, opening: str) -> None:
        """The seed's unfinished sentence must leave room for the wishes."""
        settings = self._settings
        if self.is_spoiled(opening):
            raise WishError("the seed has a word that is excluded; change one of them")
        if len(words_of(opening)) > (settings.max_words or len(opening)) or len(opening) >= settings.longest:
            raise WishError("the seed's last sentence is already too long; raise max-words or max-chars")

    def unmet(self, what: str) -> WishError:
        mend = "loosen them" if self.are_given else "ask for fewer, shorten the seed or raise the temperature"
        if self._settings.effort == "sample" and self._context.kind != "items":
            mend += ", or raise the effort"
        return WishError(f"found no new {what}{' that meets all the wishes' if self.are_given else ''}; {mend}")

    def _pattern(self, phrases: list[str]) -> regex.Pattern[str]:
        def bounded(phrase: str) -> str:
            before = rf"(?<!{LETTER.pattern})" if self._whole_words and LETTER.match(phrase[0]) else ""
            after = rf"(?!{LETTER.pattern})" if self._whole_words and LETTER.match(phrase[-1]) else ""
            return before + regex.escape(phrase) + after

        return regex.compile("|".join(map(bounded, phrases)), regex.V1)

    def _check_possible(self, alphabet: Alphabet) -> None:
        settings, corpus = self._settings, self._context.corpus
        letters = set(fold(alphabet.characters))
        for phrase in self.wanted:
            if self.is_spoiled(phrase):
                raise WishError(f'"{phrase}" is both included and excluded; keep one')
            if outside := set(phrase) - letters:
                raise WishError(f'"{phrase}" has "{min(outside)}", which the models have never seen')
            is_held = corpus.habits.has_words and not settings.invent
            if is_held and not all(word in corpus.lexicon for word in words_of(phrase)):
                raise WishError(f'"{phrase}" is not in the corpus; choose another word, or pass --invent')
        wanted_words = {word for phrase in self.wanted for word in words_of(phrase)}
        if self._whole_words and len(wanted_words) > (settings.max_words or len(wanted_words)):
            raise WishError(f"{len(wanted_words)} included words don't fit in {settings.max_words}; raise max-words")
        if max(sum(map(len, wanted_words)), settings.min_words or 0) > settings.longest:
            raise WishError(f"the words asked for don't fit in {settings.longest} characters; raise max-chars")


def _gist(text: str) -> str:
    """The same for a sentence however it was punctuated, quoted or capitalised."""
    return " ".join(words_of(text)) or text.strip()
