"""Cutting a sentence into lower-case words and punctuation, and joining them again."""

import unicodedata

import regex

from stoicgen.text.words import GLYPH, fold

GLUE = "￭"  # on the side of a token that has no space
_CLITIC = r"n't\b|(?<=\w)'(?:s|re|ve|ll|d|m)\b"  # split off as GloVe has them
_SPACED = rf"[\w--{GLYPH.pattern}]"
TOKEN = regex.compile(rf"{_CLITIC}|{_SPACED}+?(?=n't\b)|{_SPACED}+|\S", regex.V1)
ACCENTS = regex.compile(r"[\u0300-\u036f]")
SYMBOLS = regex.compile(r"[^\w\s.,?!¿¡'。，？！]")


def without_accents(text: str) -> str:
    """Nor symbols, but for the commonest punctuation."""
    bare = unicodedata.normalize("NFC", ACCENTS.sub("", unicodedata.normalize("NFD", text.replace("’", "'"))))
    return " ".join(SYMBOLS.sub(" ", bare).split())


def split_words(text: str, with_glue: bool) -> list[str]:
    """With glue, `join_words` gives the lower-cased text back. Punctuation carries the glue, rather than words."""
    tokens: list[str] = []
    for chunk in fold(text).replace(GLUE, "").split():
        parts = [chunk] if chunk.isascii() and chunk.isalnum() else TOKEN.findall(chunk)
        for index, part in enumerate(parts):
            if with_glue and index and part.isalnum() and not parts[index - 1][-1].isalnum():
                tokens[-1] += GLUE
            elif with_glue and index:
                part = GLUE + part
            tokens.append(part)
    return tokens


def join_words(tokens: list[str]) -> str:
    return regex.sub(rf" ?{GLUE} ?", "", " ".join(tokens))
