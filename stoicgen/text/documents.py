"""The text of marked-up documents: Markdown, HTML, EPUB and Word."""

import posixpath
import re
from urllib.parse import unquote
from zipfile import ZipFile

from bs4 import BeautifulSoup
from markdown_it import MarkdownIt

from stoicgen.errors import CorpusError
from stoicgen.text.decoding import decode
from stoicgen.text.markup import parse, text_of

FRONT_MATTER = re.compile(r"\A(---|\+\+\+)\s*\n(?=[\w-]+\s*[:=]).*?\n\1\s*\n", re.DOTALL)
WORD_SPACING = {"tab": "\t", "br": "\n", "cr": "\n", "noBreakHyphen": "-"}


def html_text(html: str) -> str:
    return text_of(parse(html))


def markdown_text(markdown: str) -> str:
    # Line breaks are kept, so that a poem stays one; cleaning joins those of prose.
    renderer = MarkdownIt("commonmark", {"breaks": True}).enable(["table", "strikethrough"])
    return html_text(renderer.render(FRONT_MATTER.sub("", markdown)))


def epub_text(archive: ZipFile, name: str) -> str:
    def xml(path: str) -> BeautifulSoup:
        return BeautifulSoup(archive.read(path), "xml")

    package_path = "".join(str(tag["full-path"]) for tag in xml("META-INF/container.xml").find_all("rootfile")[:1])
    package = xml(package_path)
    folder = posixpath.dirname(package_path)
    paths = {
        item["id"]: posixpath.normpath(posixpath.join(folder, unquote(str(item["href"]))))
        for item in package.find_all("item")
    }
    chapters = [paths[reference["idref"]] for reference in package.find_all("itemref")]
    if "META-INF/encryption.xml" in archive.namelist():
        locked = {unquote(str(tag["URI"])) for tag in xml("META-INF/encryption.xml").find_all("CipherReference")}
        if locked & set(chapters):
            raise CorpusError(f"{name} is locked by DRM; use a copy without it")
    # Read as HTML, a self-closed <title/> or <a/> would swallow what follows it.
    pages = (_open_empty_tags(decode(archive.read(path), f"{name}/{path}")) for path in chapters)
    return "\n\n".join(map(html_text, pages))


def _open_empty_tags(xhtml: str) -> str:
    return re.sub(r"<(?!br\b)(\w+)([^<>]*)/>", r"<\1\2></\1>", xhtml)


def word_text(archive: ZipFile) -> str:
    document = BeautifulSoup(archive.read("word/document.xml"), "xml")
    for repeated in document.find_all(["Fallback", "pPr", "moveFrom"]):
        repeated.extract()
    paragraphs = [
        "".join(
            WORD_SPACING.get(part.name) or part.get_text()
            for part in paragraph.find_all(["t", *WORD_SPACING])
            if part.find_parent("p") is paragraph
        )
        for paragraph in document.find_all("p")
    ]
    return "\n".join(paragraphs)
