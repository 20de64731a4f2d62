"""An EPUB's story, in reading order."""

import posixpath
import re
from pathlib import PurePosixPath
from urllib.parse import unquote

from bs4 import BeautifulSoup

from stoicgen.errors import CorpusError
from stoicgen.text.decoding import decode
from stoicgen.text.files import is_media
from stoicgen.text.markup import parse
from stoicgen.text.readers import html
from stoicgen.text.readers.document import Document
from stoicgen.text.readers.package import Package

ENCRYPTION = "META-INF/encryption.xml"
# EPUB 2 marks the pages round the story only in its guide, if at all.
GUIDE_TYPES = frozenset(
    "bibliography colophon copyright copyright-page cover index loi lot notes title-page toc".split()
)
FILE_NAME = re.compile(
    r"[\d_-]*(?:(?:un)?copyright|colophon|imprint|cover|(?:half)?title[_-]?page|toc|(?:end|foot)notes)(?:[_-]?page)?",
    re.IGNORECASE,
)
LONG_PAGE = 50_000  # bytes


def read(package: Package) -> Document:
    chapters = _chapters(package)
    if ENCRYPTION in package:
        locked = {unquote(str(tag["URI"])) for tag in _xml(package, ENCRYPTION).find_all("CipherReference")}
        if locked & set(chapters):
            raise CorpusError(f"{package.name} is locked by DRM; use a copy without it")
    package.check_size(chapters)
    pages = (decode(package.read(path), f"{package.name}/{path}") for path in dict.fromkeys(chapters))
    return html.document_of(package.name, [html.read_page(parse(_open_empty_tags(page))) for page in pages])


def _chapters(package: Package) -> list[str]:
    contents_path = "".join(str(tag["full-path"]) for tag in _xml(package, "META-INF/container.xml")("rootfile")[:1])
    contents = _xml(package, contents_path)

    def path_of(href: object) -> str:
        return posixpath.normpath(posixpath.join(posixpath.dirname(contents_path), unquote(str(href))))

    items = {item["id"]: item for item in contents.find_all("item")}
    spine = (items[each["idref"]] for each in contents.find_all("itemref") if each.get("linear") != "no")
    paths = [
        path_of(item["href"])
        for item in spine
        if not is_media(str(item["href"]))
        and not str(item.get("media-type")).startswith("image/")
        and "nav" not in str(item.get("properties", "")).split()
    ]
    listed = {path_of(each.get("href")) for each in contents("reference") if each.get("type") in GUIDE_TYPES}
    # A guide that points at a long file has the story in there too.
    story = [
        path
        for path in paths
        if not FILE_NAME.fullmatch(PurePosixPath(path).stem) and not (path in listed and package.size(path) < LONG_PAGE)
    ]
    return story or paths


def _xml(package: Package, path: str) -> BeautifulSoup:
    return BeautifulSoup(package.read(path), "xml")


def _open_empty_tags(xhtml: str) -> str:
    """Read as HTML, a self-closed <title/> or <a/> would swallow what follows it."""
    return re.sub(r"<(?!br\b)(\w+)([^<>]*)/>", r"<\1\2></\1>", xhtml)
