"""A corpus: clean works of one kind."""

import hashlib
from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from functools import cache, cached_property
from os import PathLike
from pathlib import Path
from typing import Self, get_args

from stoicgen.errors import CorpusError
from stoicgen.text import addresses
from stoicgen.text.cleaning import lay_out, normalise
from stoicgen.text.diagnosis import warnings
from stoicgen.text.files import Finder
from stoicgen.text.kinds import Kind, guess_kind, guess_kind_of_messages
from stoicgen.text.provenance import read_record
from stoicgen.text.readers import twitter
from stoicgen.text.readers.dispatch import read_documents, read_string, tidied
from stoicgen.text.readers.document import Document, Message

AnyPath = str | PathLike[str]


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
        *paths: AnyPath | Iterable[AnyPath],
        kind: Kind | None = None,
        encoding: str | None = None,
        column: str | int | None = None,
        voices: bool = False,
        keep_addresses: bool = False,
    ) -> Self:
        """Read files, folders, archives or "-". With `voices`, each sender is a voice, or else each file."""
        finder, found = Finder(), list(_paths(paths))
        if not found:
            raise CorpusError("no path was given; name a file, a folder or an archive")
        heading = None if column is None else str(column)
        documents = [each for path in found for each in read_documents(path, finder, encoding, heading)]
        name = _public(found[0].resolve().name.split(".")[0], keep_addresses).strip("-") or "text"
        corpus = cls._of(list(twitter.without_cut_copies(documents)), kind, name, finder.notes, voices, keep_addresses)
        if not corpus.works:
            reasons = corpus.notes[:-1] if kind is None else corpus.notes
            skipped = f" ({'; '.join(reasons[:3])})" if reasons else ""
            raise CorpusError(f"no text in {', '.join(map(str, found))}{skipped}")
        return corpus

    @classmethod
    def from_text(
        cls, text: str | Iterable[str], kind: Kind | None = None, name: str = "text", keep_addresses: bool = False
    ) -> Self:
        """From one text, or from many that stand alone, such as a column of posts."""
        notes: list[str] = []
        if isinstance(text, str):
            document = read_string(text, name, notes)
        else:
            document = Document.of_messages(name, _messages(text))
        return cls._of([tidied(document, notes)], kind, name, notes, False, keep_addresses)

    @classmethod
    def _of(
        cls, documents: list[Document], kind: Kind | None, name: str, notes: list[str], voices: bool, keep: bool
    ) -> Self:
        if kind is not None and kind not in get_args(Kind):
            raise CorpusError(f'kind is "{kind}"; expected "prose", "verse" or "items"')
        chosen = kind or _commonest_kind(documents)
        notes = [*warnings(documents, chosen), *notes, *_count_messages(documents)]
        works, removed, retweets = [], Counter[str](), 0
        for document, work_name, voice in _named(documents, voices, keep):
            text = _laid_out(document, chosen)
            if chosen == "items" or document.messages:
                text, count = twitter.RETWEET.subn("", text)
                retweets += count
            text = text if keep else addresses.remove_addresses(text, removed)
            if text.strip():
                works.append(Work(work_name, text.rstrip("\n") + "\n" if text.endswith("\n\n") else text, voice))
        notes += [f"left out {retweets:,} retweet(s)"] if retweets else []
        notes += [addresses.describe(removed)] if removed else []
        notes += [] if kind else [f"this looks like {chosen}; --kind overrides that"]
        return cls(tuple(works), chosen, name, tuple(notes))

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


def _paths(given: Iterable[object]) -> Iterator[Path]:
    for each in given:
        if isinstance(each, str | PathLike):
            if not str(each) or "\0" in str(each) or "\n" in str(each):
                raise CorpusError(f"{str(each)[:40]!r} is not a path; for text itself, use Corpus.from_text")
            yield Path(each)
        elif isinstance(each, Iterable) and not isinstance(each, bytes) and not hasattr(each, "read"):
            yield from _paths(each)
        else:
            raise CorpusError(f"expected a path or a list of paths, not {type(each).__name__}")


def _messages(texts: object) -> Iterator[Message]:
    if not isinstance(texts, Iterable) or isinstance(texts, bytes):
        raise CorpusError(
            f"expected a string or a list of strings, not {type(texts).__name__}; Corpus.read takes a path"
        )
    for text in texts:
        if isinstance(text, str):
            yield text, None
        elif text is not None and str(text) not in ("nan", "<NA>"):  # an empty cell, as NumPy and pandas have it
            raise CorpusError(f"expected a list of strings, but it holds {text!r:.40}")


def _laid_out(document: Document, kind: Kind) -> str:
    if document.messages is None or kind == "verse":
        return lay_out(document.text, kind)
    if kind == "items":
        return lay_out("\n".join(" ".join(text.split()) for text, _ in document.messages), kind)
    return "\n".join(filter(None, (lay_out(text, kind) for text, _ in document.messages)))


def _commonest_kind(documents: list[Document]) -> Kind:
    sizes: Counter[Kind] = Counter()
    for each in documents[:: len(documents) // 200 + 1]:
        if each.messages is None:
            kind = each.kind or guess_kind(each.text)
        else:
            kind = "items" if each.source else guess_kind_of_messages([text for text, _ in each.messages])
        sizes[kind] += len(each.text)
    return sizes.most_common(1)[0][0] if sizes else "prose"


def _count_messages(documents: list[Document]) -> Iterator[str]:
    counts: Counter[str] = Counter()
    for document in documents:
        if document.source and document.messages:
            counts[document.source] += len(document.messages)
    return (f"{source}: read {count:,} text(s), and only what people wrote" for source, count in counts.items())


def _named(documents: list[Document], voices: bool, keep: bool) -> Iterator[tuple[Document, str, str | None]]:
    """What each work holds, its name and its voice. With `voices`, all that a sender wrote is one work."""
    seen: Counter[str] = Counter()

    def distinct(name: str) -> str:
        seen[name] += 1
        return name if seen[name] == 1 else f"{name}-{seen[name]}"

    record_of = cache(read_record)
    by_sender: dict[str, list[Message]] = {}
    for document in documents:
        if voices and document.messages:
            for text, sender in document.messages:
                if sender:
                    by_sender.setdefault(sender, []).append((text, sender))
            document = Document.of_messages(document.name, (each for each in document.messages if not each[1]))
            if not document.messages:
                continue
        path = Path(document.name)
        name = distinct(_public(path.stem, keep) or "text")
        source = record_of(path.parent).get(path.name)
        yield document, name, name if voices else source.voice if source else None
    for sender, messages in by_sender.items():
        name = distinct(_public(sender.removeprefix("@"), keep) or "sender")
        yield Document.of_messages(name, messages), name, name


def _public(name: str, keep_addresses: bool) -> str:
    """A name as a models folder may hold it. A chat, or its sender, is often named by a phone number."""
    name = normalise(name)
    return name if keep_addresses else addresses.remove_addresses(name, Counter())
