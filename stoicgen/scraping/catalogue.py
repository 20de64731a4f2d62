"""What can be scraped, and from where."""

import re
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from urllib.parse import unquote, urlsplit

from stoicgen.errors import UsageError
from stoicgen.scraping import standard_ebooks, web_page, wikisource
from stoicgen.text.cleaning import lay_out, normalise
from stoicgen.text.gutenberg import strip_gutenberg


@dataclass(frozen=True)
class Source:
    name: str
    title: str
    home: str
    pages: tuple[str, ...]
    extract: Callable[[str], str]
    licence: str
    translator: str | None = None
    voice: str | None = None
    is_pairs: bool = False  # one side of a set of sentence pairs, rather than a work

    @property
    def file(self) -> Path:
        return Path("pairs", self.name) if self.is_pairs else Path("corpus", f"{self.name}.txt")


def _standard_ebook(book: str, commit: str, *chapters: str) -> tuple[str, ...]:
    folder = f"https://raw.githubusercontent.com/standardebooks/{book}/{commit}/src/epub/text"
    return tuple(f"{folder}/{chapter}.xhtml" for chapter in chapters)


def _books(count: int) -> list[str]:
    return [f"book-{number}" for number in range(1, count + 1)]


_LETTERS = "https://en.wikisource.org/wiki/Moral_letters_to_Lucilius"
_STANDARD_LICENCE = "public domain; Standard Ebooks' edition is CC0"
_ESSAYS = (
    "on-providence on-the-firmness-of-the-wise-person on-anger to-marcia-on-consolation on-a-happy-life on-leisure "
    "on-peace-of-mind on-the-shortness-of-life to-polybius-on-consolation to-helvia-on-consolation on-clemency "
    "on-benefits"
).split()

STOICS = {
    source.name: source
    for source in [
        Source(
            "meditations",
            "Marcus Aurelius, Meditations",
            "https://github.com/standardebooks/marcus-aurelius_meditations_george-long",
            _standard_ebook(
                "marcus-aurelius_meditations_george-long", "ce1fe75246944c3e1b7e6e16ce44e36825d22ac9", *_books(12)
            ),
            standard_ebooks.extract,
            _STANDARD_LICENCE,
            "George Long",
            "marcus",
        ),
        Source(
            "letters",
            "Seneca, Moral Letters to Lucilius",
            _LETTERS,
            # Built rather than read from the index page, which has been known to link a row to the wrong letter.
            tuple(f"{_LETTERS}/Letter_{number}" for number in range(1, 125)),
            wikisource.extract,
            "public domain; transcribed by Wikisource's contributors",
            "Richard M. Gummere",
            "seneca",
        ),
        Source(
            "epictetus",
            "Epictetus, Discourses, Enchiridion and Fragments",
            "https://github.com/standardebooks/epictetus_discourses_george-long",
            _standard_ebook("epictetus_discourses_george-long", "3a73704126b1bf783c2378014783bde1f97163ea", *_books(4))
            + _standard_ebook(
                "epictetus_short-works_george-long",
                "195d69581244e7fdc5fe85da7ab350a51e6749ee",
                "the-enchiridion",
                "fragments",
            ),
            standard_ebooks.extract,
            _STANDARD_LICENCE,
            "George Long",
            "epictetus",
        ),
        Source(
            "seneca-essays",
            "Seneca, Dialogues",
            "https://github.com/standardebooks/seneca_dialogues_aubrey-stewart",
            _standard_ebook("seneca_dialogues_aubrey-stewart", "9c8dfaa82c85315f73975f1663a7954150ecd825", *_ESSAYS),
            standard_ebooks.extract,
            _STANDARD_LICENCE,
            "Aubrey Stewart",
            "seneca",
        ),
    ]
}
DEFAULT = ("meditations", "letters")

_MULTI30K = "multi30k/dataset/a3d2e0d26b56f3846f66a952536ffed4e401d05a/data/task1/raw"
MULTI30K = [
    Source(
        f"multi30k-{part}.{language}",
        f"Multi30k, {name}.{language}",
        "https://github.com/multi30k/dataset",
        (f"https://raw.githubusercontent.com/{_MULTI30K}/{name}.{language}.gz",),
        str,
        "for research; Elliott, Frank, Sima'an and Specia 2016",
        is_pairs=True,
    )
    for part, name in {"train": "train", "val": "val", "test": "test_2016_flickr"}.items()
    for language in ("de", "en")
]


def find_sources(name: str) -> list[Source]:
    if name == "all":
        return list(STOICS.values())
    if name == "multi30k":
        return MULTI30K
    if name in STOICS:
        return [STOICS[name]]
    if book := re.fullmatch(r"gutenberg:(\d+)", name):
        return [_gutenberg(int(book[1]))]
    if site := re.fullmatch(r"https?://(?:www\.|m\.)?gutenberg\.org(?::\d+)?([/?#].*)?", name, re.IGNORECASE):
        return [_gutenberg(_book_number(site[1] or "", name))]
    if re.fullmatch(r"https?://[\w.:@-]+([/?#].*)?", name):
        return [_page(name)]
    raise UsageError(
        f'unknown source "{name}"; expected {", ".join(STOICS)}, all, multi30k, gutenberg:ID or an address'
    )


def _book_number(path: str, address: str) -> int:
    if book := re.match(r"/(?:ebooks|etext|files|cache/epub)/(\d+)(?:[/.?#]|$)", path):
        return int(book[1])
    # Under /dirs, book 1342 lies in 1/3/4/1342, and book 7 in 0/7.
    book = re.match(r"/dirs/((?:\d/)+)(\d+)(?:[/?#]|$)", path)
    if book and book[1].replace("/", "") == (book[2][:-1] or "0"):
        return int(book[2])
    raise UsageError(f"{address} names no single book; give a book's number, as in gutenberg:1342")


def _gutenberg(number: int) -> Source:
    # www.gutenberg.org forbids automated clients; this mirror allows them.
    address = f"https://gutenberg.pglaf.org/cache/epub/{number}/pg{number}.txt"
    return Source(
        f"gutenberg-{number}",
        f"Project Gutenberg eBook {number}",
        address,
        (address,),
        lambda book: lay_out(strip_gutenberg(normalise(book)), "verse"),  # as it is, until its kind is known
        "see the book's page at Project Gutenberg",
    )


def _page(address: str) -> Source:
    parts = urlsplit(address)
    name = re.sub(r"\W+", "-", unquote(f"{parts.hostname} {parts.path} {parts.query}").lower()).strip("-")
    public = parts._replace(netloc=parts.netloc.rpartition("@")[2]).geturl()  # a password stays out of the record
    return Source(name[-80:], public, public, (address,), web_page.extract, "unknown: see the site's terms")
