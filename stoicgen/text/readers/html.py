"""The author's text in HTML: no navigation, notes or page numbers, and poems in their lines."""

import re

from bs4 import Tag

from stoicgen.text.markup import BLOCKS, LINES, parse, text_of
from stoicgen.text.readers import discord, messenger, telegram
from stoicgen.text.readers.document import Document
from stoicgen.text.readers.package import check_markup_size

# As EPUB's types and ARIA's roles have them.
NOT_THE_WORK = frozenset(
    "backlink banner bibliography colophon complementary contentinfo contributors copyright-page cover credits endnote "
    "endnotes errata footnote footnotes halftitlepage imprint index landmarks loi lot navigation note noteref "
    "other-credits page-list pagebreak pagelist rearnote rearnotes search titlepage toc".split()
)
FURNITURE = re.compile(
    r"(?:page|pg|line|l|verse)[-_]?(?:num|number|no)|fnanchor|(?:foot|end|side)notes?(?:[-_]?(?:ref|reference))?"
    r"|noteref|reflist|references|mw-editsection|pg-boilerplate|toc|sr-only|screen-reader-text|skip-link"
    r"|noprint|ws-noexport|wst-verse"
)
NEVER_READ = frozenset(["button", "del", "dialog", "rp", "select", "textarea"])
HIDDEN = re.compile(r"display\s*:\s*none|visibility\s*:\s*hidden")
NOTE_NUMBER = re.compile(r"\[?(?:\d{1,4}|[a-z]|[*†‡§]+)\]?")
POEM = re.compile(r"(?:z3998:)?(?:poem|poetry|verse|stanza|strophe|song|hymn|lg|line-?group)s?")
POEM_LINE = re.compile(r"l|line|(?:verse|poem|poetry)[-_]?line|i\d{1,2}|indent\d*")
CHATS = {"history": telegram.read_html, "chatlog": discord.read_html, "_a6-g": messenger.read_html}  # by a class
LONGEST_LINE = 100
ADDED_BLOCKS = ("main", "center", "caption", "summary")


def read(html: str, name: str) -> Document:
    check_markup_size(len(html), name)
    page = parse(html)
    for mark, reader in CHATS.items():
        if mark in html and (chat := reader(page, name)):
            return chat
    return document_of(name, [read_page(page)])


def read_page(page: Tag) -> tuple[str, int]:
    """The text, and how many of its characters are marked as verse."""
    has_main = page.find(["main", "article"]) is not None
    stack, verse = [(page, False, False)], 0
    while stack:
        parent, in_work, in_poem = stack.pop()
        children = []
        for tag in [each for each in parent.contents if isinstance(each, Tag)]:
            is_outside = not in_work and (tag.name == "footer" or (has_main and tag.name in ("header", "aside")))
            if is_outside or _is_furniture(tag):
                tag.extract()
            else:
                children.append(tag)
        for tag in children:
            is_poem = tag.name in BLOCKS and _is_marked(tag, POEM)
            verse += len(" ".join(tag.get_text().split())) if is_poem and not in_poem else 0
            stack.append((tag, in_work or tag.name in ("main", "article", "section", "blockquote"), in_poem or is_poem))
        _keep_lines(children, in_poem)
    return text_of(page), verse


def document_of(name: str, pages: list[tuple[str, int]]) -> Document:
    text = "\n\n".join(text for text, _ in pages)
    is_verse = 2 * sum(verse for _, verse in pages) > len(text) and len(text) < LONGEST_LINE * text.count("\n")
    return Document(name, text, kind="verse" if is_verse else None)


def _is_furniture(tag: Tag) -> bool:
    if tag.name in NEVER_READ:
        return True
    if not tag.attrs:
        return False
    roles = f"{tag.get('epub:type', '')} {tag.get('role', '')}".split()
    if any(role.removeprefix("doc-") in NOT_THE_WORK for role in roles if role != "note" or "role" not in tag.attrs):
        return True
    if tag.name in ("html", "body"):
        return False  # a site's classes there describe the whole page, which a script may show later
    if tag.has_attr("hidden") or HIDDEN.search(str(tag.get("style", ""))) or _is_marked(tag, FURNITURE):
        return True
    if tag.name == "a" and "#" in str(tag.get("href", "")) and NOTE_NUMBER.fullmatch(mark := tag.get_text().strip()):
        return not mark.isalnum() or tag.sup is not None or (tag.parent is not None and tag.parent.name == "sup")
    return False


def _is_marked(tag: Tag, pattern: re.Pattern[str]) -> bool:
    marks = [*tag.get_attribute_list("class"), *str(tag.get("epub:type", "")).split()]
    return any(pattern.fullmatch(mark.lower()) for mark in marks)


def _keep_lines(siblings: list[Tag], in_poem: bool) -> None:
    """Where a poem has an element for each line, make those lines rather than paragraphs."""
    for tag in siblings:
        if tag.name in ADDED_BLOCKS:
            tag.name = "section"
    leaves = [tag for tag in siblings if tag.name in ("div", "p") and not any(map(_is_block, tag.contents))]
    texts = [tag.get_text().strip() for tag in leaves]
    has_breaks = any(text and _breaks_inside(tag) for tag, text in zip(leaves, texts, strict=True))
    # Editors save each line as a div, or part stanzas by empty paragraphs.
    are_short = all(len(text) <= LONGEST_LINE for text in texts) and (
        "" in texts or all(tag.name == "div" or _is_marked(tag, POEM) or _is_marked(tag, POEM_LINE) for tag in leaves)
    )
    lines = leaves if not has_breaks and (in_poem or are_short) else []
    if in_poem:
        lines += [tag for tag in siblings if tag.name == "span" and _is_unbroken_line(tag)]
    for line in lines:
        for line_break in line.find_all("br"):
            line_break.extract()
        if not line.get_text().strip():
            line.clear()
        before = next(
            (node for node in line.previous_siblings if isinstance(node, Tag) or node.get_text().strip()), None
        )
        if before is not None and not _is_block(before) and getattr(before, "name", None) not in LINES:
            line.insert_before(Tag(name="br"))
        line.name = "li"


def _is_block(node: object) -> bool:
    return isinstance(node, Tag) and (node.name in BLOCKS or node.name in ADDED_BLOCKS)


def _breaks_inside(tag: Tag) -> bool:
    """Whether it holds several lines."""
    if sum(_is_marked(span, POEM_LINE) for span in tag.find_all("span", recursive=False)) > 1:
        return True
    is_broken = False
    for node in tag.descendants:
        if isinstance(node, Tag):
            is_broken = is_broken or node.name == "br"
        elif is_broken and node.get_text().strip():
            return True
    return False


def _is_unbroken_line(span: Tag) -> bool:
    """A line that only a style sheet would have ended."""
    after = next((node for node in span.next_siblings if isinstance(node, Tag)), None)
    return _is_marked(span, POEM_LINE) and (after is None or after.name != "br")
