"""What counts as a word, in any script."""

import zlib

import regex

# Scripts that put no spaces between words, and their punctuation.
_UNSPACED = r"[\p{Han}\p{Hiragana}\p{Katakana}\p{Thai}\p{Lao}\p{Khmer}\p{Myanmar}\u3000-\u303f\u30fc\uff00-\uff60]"
_LETTER = rf"[[\p{{L}}\p{{M}}]--{_UNSPACED}]"
_GLYPH = rf"[\p{{L}}&&{_UNSPACED}]"
APOSTROPHES = "'’"

UNSPACED = regex.compile(_UNSPACED)
LETTER = regex.compile(_LETTER, regex.V1)
GLYPH = regex.compile(_GLYPH, regex.V1)  # a character of an unspaced script, which stands in for a word
WORD = regex.compile(rf"{_LETTER}+(?:[{APOSTROPHES}]{_LETTER}+)*|{_GLYPH}", regex.V1)


def fold(text: str) -> str:
    """The form in which words are compared. It has the same length."""
    return text.replace("İ", "i").lower().replace("’", "'")


def words_of(text: str) -> list[str]:
    return WORD.findall(fold(text))


def word_hash(word: str) -> int:
    return zlib.crc32(word.encode())


def is_unspaced(character: str) -> bool:
    return character > "\u0dff" and UNSPACED.match(character) is not None
