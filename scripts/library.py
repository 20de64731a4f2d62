"""The library that the bundled ensemble reads: the books of library.tsv, less their notes, tables and indexes."""

import csv
import re
import string
import textwrap
from pathlib import Path

from stoicgen import Corpus, scrape
from stoicgen.text.corpus import Work

BOOKS = Path(__file__).with_name("library.tsv")
# A paragraph with anything else is nearly always Greek, a table or a transcriber's markup.
USUAL = frozenset(string.ascii_letters + string.digits + " \n.,;:!?'\"‘’“”()-—–…&$£%/*°àáâäæçèéêëîïñôöœùûüÆÉ")
NOTE_MARK = re.compile(r" ?(\[\w{1,4}\]|\{\w{1,4}\}|\(\d{1,3}\))")
MOST_DIGITS, MOST_CAPITALS = 0.04, 0.3  # of a paragraph that is longer than a heading
HEADING = 40  # characters


def read_library(folder: Path, mirror: str | None = None) -> Corpus:
    """Each book from NUMBER.txt or NUMBER.txt.gz, anywhere in the folder. Missing ones are scraped into it.

    Each author is a voice. None of those is shipped, but members that have learned many keep to a new one better.
    """
    works = []
    with BOOKS.open(encoding="utf-8") as file:
        for book in csv.DictReader(file, delimiter="\t", quoting=csv.QUOTE_NONE):
            number = book["gutenberg"]
            found = [*folder.rglob(f"{number}.txt*"), *folder.rglob(f"gutenberg-{number}.txt")]
            path, *_ = found or scrape([f"gutenberg:{number}"], folder, mirror=mirror)
            text = _cleaned(Corpus.read(path, kind="verse" if book["shelf"] == "verse" else "prose").text)
            # Most of these files have a typewriter's marks, and most users' files have a printer's.
            works.append(Work(f"{book['shelf']}-{number}", text if int(number) % 2 else _typeset(text), book["author"]))
    return Corpus(tuple(works), "prose", "library")


def excerpts(library: Corpus, characters: int) -> tuple[Work, ...]:
    """The same share of each book, from its middle, in whole paragraphs and with no voice."""
    share = characters / library.characters

    def middle(text: str) -> str:
        start, end = (text.rfind("\n\n", 0, int(len(text) * at)) for at in (0.5 - share / 2, 0.5 + share / 2))
        return text[start:end].strip("\n")

    return tuple(Work(work.name, part + "\n") for work in library.works if (part := middle(work.text)))


def _cleaned(text: str) -> str:
    text = NOTE_MARK.sub("", text).replace("‐", "-").replace("ʼ", "’")
    paragraphs = (textwrap.dedent(each).rstrip() for each in re.split(r"\n\s*\n", re.sub(r" +\n", "\n", text)))
    return "\n\n".join(filter(_is_writing, paragraphs)) + "\n"


def _is_writing(paragraph: str) -> bool:
    if not paragraph or not USUAL.issuperset(paragraph) or "Gutenberg" in paragraph:
        return False
    digits, capitals = (len(re.findall(marks, paragraph)) / len(paragraph) for marks in (r"\d", "[A-Z]"))
    return digits <= MOST_DIGITS and (capitals <= MOST_CAPITALS or len(paragraph) <= HEADING)


def _typeset(text: str) -> str:
    text = re.sub(r"-{2,}", "—", text)
    text = re.sub(r"""(^|[\s(]|—(?="\w))"(?=\S)""", r"\1“", text).replace('"', "”")
    return re.sub(r"""(^|[\s(“]|—(?='\w))'(?=\S)(?![Tt](?:is|was)\b|em\b)""", r"\1‘", text).replace("'", "’")
