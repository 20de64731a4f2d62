"""Choosing a file's reader: by its ending, and then by what it holds."""

from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path

from stoicgen.text.cleaning import normalise
from stoicgen.text.decoding import NotTextError, decode
from stoicgen.text.files import File, Finder
from stoicgen.text.gutenberg import strip_gutenberg
from stoicgen.text.readers import delimited, discord, plain, records, subtitles, twitter, whatsapp
from stoicgen.text.readers.document import Document
from stoicgen.text.readers.package import open_package

# These can pass for text, but training on them would teach only their markup.
UNREADABLE = (".pdf", ".rtf", ".svg", ".vcf")


def read_documents(path: Path, finder: Finder, encoding: str | None, column: str | None) -> list[Document]:
    """The text behind a path, normalised but not yet laid out. What is left out goes in the finder's notes."""

    def documents() -> Iterator[Document]:
        for file in finder.find(path):
            try:
                document = tidied(_read_file(file, finder, encoding, column), finder.notes)
            except NotTextError as error:
                if file.named:
                    raise
                finder.notes.append(f"skipped {error}")
                continue
            if document.text and not document.text.isspace():
                yield document
            else:
                finder.notes.append(f"skipped {file.name}: {'no messages' if document.source else 'empty'}")

    return list(documents())


def read_string(text: str, name: str, notes: list[str], column: str | None = None) -> Document:
    """Text with no ending to tell its format."""
    return (
        subtitles.read_unlabelled(text, name)
        or whatsapp.read(text, name)
        or discord.read_text(text, name)
        or records.read_unlabelled(text, name)
        or delimited.read_unlabelled(text, name, column, notes)
        or plain.read(text, name)
    )


def tidied(document: Document, notes: list[str]) -> Document:
    if document.messages is not None:
        messages = ((normalise(text), sender and normalise(sender).strip()) for text, sender in document.messages)
        return Document.of_messages(document.name, messages, document.source)
    whole = normalise(document.text)
    text = strip_gutenberg(whole)
    if len(text) < len(whole):
        notes.append(f"{document.name}: removed Project Gutenberg's header and licence")
    return replace(document, text=text)


def _read_file(file: File, finder: Finder, encoding: str | None, column: str | None) -> Document:
    if file.suffix in UNREADABLE:
        raise NotTextError(f"{file.name}: can't read {file.suffix} files; save it as plain text")
    if file.suffix in (".epub", ".docx"):
        from stoicgen.text.readers import epub, word

        with open_package(file, finder) as package:
            return (epub.read if file.suffix == ".epub" else word.read)(package)
    text = decode(file.data, file.name, encoding)
    if file.suffix in (".md", ".markdown", ".html", ".htm", ".xhtml"):
        from stoicgen.text.readers import html, markdown

        return (html.read if "htm" in file.suffix else markdown.read)(text, file.name)
    if file.suffix in subtitles.SUFFIXES:
        return subtitles.read(text, file.name, file.suffix[1:])
    if file.suffix in (".csv", ".tsv"):
        return delimited.read(text, file.name, column, finder.notes)
    if file.suffix in (".jsonl", ".ndjson", ".json") or twitter.SCRIPT.match(text):
        is_table = file.named or file.suffix in (".jsonl", ".ndjson")  # other JSON in a folder is mostly settings
        return records.read(text, file.name, column, finder.notes, is_table)
    return read_string(text, file.name, finder.notes, column)
