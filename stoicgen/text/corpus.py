"""A corpus: clean works of one kind."""

import hashlib
from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from functools import cache, cached_property
from os import PathLike
from pathlib import Path, PurePath
from typing import Self, get_args

from stoicgen.errors import CorpusError
from stoicgen.text.cleaning import lay_out, normalise
from stoicgen.text.decoding import NotTextError
from stoicgen.text.files import Finder
from stoicgen.text.formats import Document, read_document
from stoicgen.text.gutenberg import strip_gutenberg
from stoicgen.text.kinds import Kind, guess_kind
from stoicgen.text.provenance import read_record


@dataclass(frozen=True)
class Work:
    name: str
    text: str = field(repr=False)
    voice: str | None = None


@dataclass(frozen=True)
class Corpus:
    works: tuple[Work, ...]
    kind: Kind
    name: str = "text"
    notes: tuple[str, ...] = ()  # what was guessed, skipped or removed on the way

    @classmethod
    def read(
        cls,
        *paths: str | PathLike[str],
        kind: Kind | None = None,
        encoding: str | None = None,
        column: str | None = None,
        voices: bool = False,
        keep_addresses: bool = False,
    ) -> Self:
        """Read files, folders, archives or "-". With `voices`, each file is a voice, named after it."""
        finder = Finder()
        documents = [each for path in paths for each in read_documents(Path(path), finder, encoding, column)]
        if not documents:
            skipped = f" ({'; '.join(finder.notes[:3])})" if finder.notes else ""
            raise CorpusError(f"no text in {', '.join(map(str, paths))}{skipped}")
        name = Path(paths[0]).resolve().name.split(".")[0].strip("-") or "text"
        return cls._of(documents, kind, name, finder.notes, voices)

    @classmethod
    def from_text(cls, text: str, kind: Kind | None = None, name: str = "text") -> Self:
        return cls._of([Document(name, strip_gutenberg(normalise(text)))], kind, name, [], voices=False)

    @classmethod
    def _of(cls, documents: list[Document], kind: Kind | None, name: str, notes: list[str], voices: bool) -> Self:
        if kind is None:
            kind = _commonest_kind(documents)
            notes.append(f"this looks like {kind}; --kind overrides that")
        elif kind not in get_args(Kind):
            raise CorpusError(f'kind is "{kind}"; expected "prose", "verse" or "items"')
        record_of = cache(read_record)
        works = []
        for document, work_name in zip(documents, _distinct_names(documents), strict=True):
            path = Path(document.name)
            source = record_of(path.parent).get(path.name)
            voice = work_name if voices else source.voice if source else None
            works.append(Work(work_name, _laid_out(document, kind), voice))
        return cls(tuple(works), kind, name, tuple(notes))

    @property
    def text(self) -> str:
        return ("" if self.kind == "items" else "\n").join(work.text for work in self.works)

    @property
    def characters(self) -> int:
        return sum(len(work.text) for work in self.works)

    @cached_property
    def checksum(self) -> str:
        digest = hashlib.sha256(self.kind.encode())
        for work in self.works:
            digest.update(f"\0{work.voice}\0".encode())
            digest.update(work.text.encode())
        return digest.hexdigest()


def read_documents(path: Path, finder: Finder, encoding: str | None, column: str | None) -> Iterator[Document]:
    """The text behind a path, normalised but not yet laid out. What is left out goes in the finder's notes."""
    for file in finder.find(path):
        try:
            document = read_document(file, finder, encoding, column)
        except NotTextError as error:
            if file.named:
                raise
            finder.notes.append(f"skipped {error}")
            continue
        whole = normalise(document.text)
        text = strip_gutenberg(whole)
        if len(text) < len(whole):
            finder.notes.append(f"{file.name}: removed Project Gutenberg's header and licence")
        if text and not text.isspace():
            yield Document(document.name, text, document.rows)
        else:
            finder.notes.append(f"skipped {file.name}: empty")


def _laid_out(document: Document, kind: Kind) -> str:
    if document.rows is None or kind == "verse":
        return lay_out(document.text, kind)
    if kind == "items":
        return lay_out("\n".join(" ".join(normalise(row).split()) for row in document.rows), kind)
    return "\n".join(filter(None, (lay_out(normalise(row), kind) for row in document.rows)))


def _commonest_kind(documents: list[Document]) -> Kind:
    sizes: Counter[Kind] = Counter()
    for document in documents[:: len(documents) // 200 + 1]:
        kind = guess_kind(document.text)
        if kind == "verse" and document.rows is not None and "\n\n" not in document.text:
            kind = "items"  # one-line rows don't follow on from each other
        sizes[kind] += len(document.text)
    return sizes.most_common(1)[0][0]


def _distinct_names(documents: Iterable[Document]) -> Iterator[str]:
    seen: Counter[str] = Counter()
    for document in documents:
        stem = normalise(PurePath(document.name).stem)
        seen[stem] += 1
        yield stem if seen[stem] == 1 else f"{stem}-{seen[stem]}"
