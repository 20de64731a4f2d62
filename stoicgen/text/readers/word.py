"""A Word document's text as it would be printed, less headers, notes and the table of contents."""

import posixpath
import re
from collections.abc import Iterator
from typing import Any

from lxml import etree  # type: ignore[import-untyped]

from stoicgen.errors import CorpusError
from stoicgen.text.kinds import guess_kind
from stoicgen.text.readers.document import Document
from stoicgen.text.readers.package import Package
from stoicgen.text.sentences import ENDS_SENTENCE

SPACING = {"tab": "\t", "br": "\n", "cr": "\n", "noBreakHyphen": "-"}
# Properties, a second copy for old programs, what was deleted or moved away, and readings above the line.
NOT_READ = ("pPr", "Fallback", "del", "moveFrom", "rt", "p")
CONTENTS_STYLE = re.compile(r"TOC(\d|Heading)")
Element = Any  # lxml has no types of its own


def read(package: Package) -> Document:
    main = _related(package, "", "officeDocument") or "word/document.xml"
    styles_path = _related(package, main, "styles") or posixpath.join(posixpath.dirname(main), "styles.xml")
    styles = _xml(package, styles_path).iter("{*}style") if styles_path in package else ()
    hidden = {_attribute(style, "styleId") for style in styles if _vanishes(style)}
    body = _xml(package, main)
    etree.strip_elements(body, "{*}Fallback", "{*}moveFrom", with_tail=False)
    paragraphs = []
    for paragraph in body.iter("{*}p"):
        style = _attribute(paragraph.find("{*}pPr/{*}pStyle"), "val")
        pieces = list(_pieces(paragraph, hidden, style in hidden))
        is_gone = not pieces and next(paragraph.iter("{*}t", "{*}delText"), None) is not None
        if not is_gone and not CONTENTS_STYLE.fullmatch(style):
            paragraphs.append("".join(pieces).strip("\n"))
    return Document(package.name, _joined(paragraphs))


def _joined(paragraphs: list[str]) -> str:
    """A paragraph is a line of a list or a poem; or a stanza, if it has line breaks; or a paragraph of prose."""
    text = "\n".join(paragraphs)
    filled = [each.rstrip() for each in paragraphs if each.strip()]
    are_stanzas = 2 * sum(len(each) for each in filled if "\n" in each) > len(text)
    are_whole = 2 * sum(bool(ENDS_SENTENCE.search(each[-12:])) for each in filled) > len(filled)
    return "\n\n".join(filled) if are_stanzas or (are_whole and guess_kind(text) == "prose") else text


def _pieces(parent: Element, hidden_styles: set[str], is_hidden: bool) -> Iterator[str]:
    for element in parent.iterchildren("{*}*"):
        name = element.tag.rpartition("}")[2]
        if name == "t" or name in SPACING:
            yield SPACING.get(name) or element.text or ""
        elif name == "r":
            vanishes = _vanishes(element)
            if vanishes is None:
                vanishes = is_hidden or _attribute(element.find("{*}rPr/{*}rStyle"), "val") in hidden_styles
            if not vanishes:
                yield from _pieces(element, hidden_styles, is_hidden)
        elif name not in NOT_READ:
            yield from _pieces(element, hidden_styles, is_hidden)


def _vanishes(element: Element) -> bool | None:
    """Whether a run or a style is hidden, if it says."""
    mark = element.find("{*}rPr/{*}vanish")
    return None if mark is None else _attribute(mark, "val") not in ("0", "false", "off")


def _attribute(element: Element, name: str) -> str:
    """By its own name, since strict and transitional documents have different namespaces."""
    attributes = () if element is None else element.items()
    return next((value for key, value in attributes if key.rpartition("}")[2] == name), "")


def _related(package: Package, part: str, relation: str) -> str | None:
    folder, name = posixpath.split(part)
    path = posixpath.join(folder, "_rels", f"{name}.rels")
    for each in _xml(package, path).iter("{*}Relationship") if path in package else ():
        if each.get("Type", "").endswith(f"/{relation}"):
            return posixpath.normpath(posixpath.join("/", folder, each.get("Target", ""))).lstrip("/")
    return None


def _xml(package: Package, path: str) -> Element:
    root = etree.fromstring(package.read(path) or b" ", etree.XMLParser(resolve_entities=False, recover=True))
    if root is None:
        raise CorpusError(f"{package.name} is damaged, or not what its name says ({path} is not XML)")
    return root
