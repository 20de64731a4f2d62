"""What a round writes, for each kind of text: how it ends, and how it is joined to the next."""

from collections.abc import Container
from dataclasses import dataclass

from stoicgen.text.kinds import Kind
from stoicgen.text.sentences import STOPS, ends_sentence, split_sentences, unbalanced
from stoicgen.text.words import is_unspaced


@dataclass(frozen=True)
class Unit:
    name: str
    ends_at_stop: bool  # or else at a newline
    follows_on: bool  # from the one before

    @property
    def lead_in(self) -> str:
        """After a first newline, what else stands before the start of a text."""
        return "\n" * self.follows_on

    @property
    def terminator(self) -> str:
        """What the members must also write to end one."""
        return "" if self.ends_at_stop else "\n"

    def is_whole_sentence(self, text: str, abbreviations: Container[str]) -> bool:
        return self.ends_at_stop and ends_sentence(text, abbreviations) and not unbalanced(text)[0]

    def unfinished(self, text: str, abbreviations: Container[str]) -> str:
        """The end of a text that is not yet a whole unit."""
        line = text.rpartition("\n")[2]
        if not self.ends_at_stop:
            return line
        # Splitting takes a library that is slow to import, and most seeds have no stop in them.
        last = [*split_sentences(line, abbreviations)][-1] if set(line) & set(STOPS) else line.strip()
        start = len(line) if ends_sentence(last, abbreviations) else line.rindex(last)
        return line[min([start, *unbalanced(line)[0]]) :]  # an open quotation is still to be closed

    def gap_after(self, text: str) -> str:
        """What parts a finished unit from the next in its paragraph."""
        if not text or text[-1].isspace():
            return ""
        return self.terminator or ("" if any(map(is_unspaced, text[-2:])) else " ")

    def split(self, text: str, abbreviations: Container[str]) -> list[str]:
        return list(split_sentences(text, abbreviations) if self.ends_at_stop else filter(str.strip, text.split("\n")))


UNITS: dict[Kind, Unit] = {
    "prose": Unit("sentence", ends_at_stop=True, follows_on=True),
    "verse": Unit("line", ends_at_stop=False, follows_on=True),
    "items": Unit("item", ends_at_stop=False, follows_on=False),
}
