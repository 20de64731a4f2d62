"""The text of HTML, as paragraphs with a blank line between them."""

import re
import warnings
from collections.abc import Iterator

from bs4 import BeautifulSoup, Tag, UnusualUsageWarning
from bs4.element import NavigableString, PageElement

BLOCKS = frozenset(
    "address article aside blockquote dd div dl dt figcaption figure footer h1 h2 h3 h4 h5 h6 header hr ol p pre "
    "section table ul".split()
)
LINES = frozenset(["br", "li", "tr"])
CELLS = frozenset(["td", "th"])
NEVER_TEXT = "head, script, style, template, noscript, svg, nav, rt"
NOTE_MARKS = r'[epub\:type~="noteref"], [role="doc-noteref"], [epub\:type~="pagebreak"]'


def parse(html: str) -> BeautifulSoup:
    with warnings.catch_warnings():
        warnings.simplefilter("ignore", UnusualUsageWarning)
        return BeautifulSoup(html, "lxml")


def remove(root: Tag, selector: str) -> None:
    for tag in root.select(selector):
        tag.extract()


def text_of(root: Tag) -> str:
    remove(root, f"{NEVER_TEXT}, {NOTE_MARKS}")
    return re.sub(r"\n{3,}", "\n\n", re.sub(r" +\n", "\n", "".join(_pieces(root)))).strip()


def fragment_text(html: str) -> str:
    """Of one post. There are many thousands of those, and this is far quicker than `parse` and `text_of`."""
    from lxml import etree  # type: ignore[import-untyped]

    root = etree.HTML(f"<div>{html}</div>".encode(errors="ignore"), etree.HTMLParser(encoding="utf-8"))
    etree.strip_elements(root, "script", "style", with_tail=False)
    for element in root.iter(*BLOCKS, *LINES):
        element.tail = ("\n" if element.tag in LINES else "\n\n") + (element.tail or "").lstrip()
        if element.tag in BLOCKS:
            element.text = "\n\n" + (element.text or "")
    return re.sub(r"\n{3,}", "\n\n", "".join(root.itertext())).strip()


def _pieces(root: Tag) -> Iterator[str]:
    # A stack rather than recursion, since unclosed tags nest thousands deep.
    stack: list[tuple[PageElement | str, bool]] = [(root, False)]
    at_line_start = True
    while stack:
        node, preformatted = stack.pop()
        if isinstance(node, Tag):
            edge = "\n\n" if node.name in BLOCKS else ""
            end = "\n" if node.name in LINES else " " if node.name in CELLS else edge
            inside = [(child, preformatted or node.name == "pre") for child in reversed(node.contents)]
            stack += [(end, True), *inside, (edge, True)]
        elif type(node) in (str, NavigableString):  # their subclasses are comments and declarations
            piece = str(node) if preformatted else re.sub(r"[ \t\r\n]+", " ", str(node))
            if at_line_start and not preformatted:
                piece = piece.lstrip(" ")
            if piece:
                at_line_start = piece.endswith("\n")
                yield piece
