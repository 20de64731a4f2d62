"""A file's text, by its format."""

from dataclasses import dataclass

from stoicgen.text.cleaning import normalise
from stoicgen.text.decoding import NotTextError, decode
from stoicgen.text.files import File, Finder
from stoicgen.text.tables import read_delimited, read_json_lines, unfenced

# These can pass for text, but training on them would teach only their markup.
UNREADABLE = (".pdf", ".rtf", ".svg", ".tar")


@dataclass(frozen=True)
class Document:
    name: str
    text: str
    rows: list[str] | None = None  # of a table, whose rows never run on into each other


def read_document(file: File, finder: Finder, encoding: str | None, column: str | None) -> Document:
    if file.suffix in UNREADABLE:
        raise NotTextError(f"{file.name}: can't read {file.suffix} files; save it as plain text")
    if file.suffix in (".epub", ".docx"):
        from stoicgen.text.documents import epub_text, word_text

        with finder.archive(file) as archive:
            return Document(file.name, epub_text(archive, file.name) if file.suffix == ".epub" else word_text(archive))
    text = decode(file.data, file.name, encoding)
    if file.suffix in (".md", ".markdown", ".html", ".htm", ".xhtml"):
        from stoicgen.text.documents import html_text, markdown_text

        return Document(file.name, html_text(text) if "htm" in file.suffix else markdown_text(normalise(text)))
    if file.suffix in (".csv", ".tsv"):
        table = read_delimited(text, file.name, column)
    elif file.suffix in (".jsonl", ".ndjson", ".json"):
        if file.suffix == ".json" and not file.named:
            raise NotTextError(f"{file.name}: probably settings; name it to read it")
        table = read_json_lines(unfenced(text), file.name)
    else:
        return Document(file.name, text)
    rows = table.cells(column)
    finder.notes += table.notes
    has_line_breaks = any("\n" in row for row in rows)
    return Document(file.name, ("\n\n" if has_line_breaks else "\n").join(rows), rows)
