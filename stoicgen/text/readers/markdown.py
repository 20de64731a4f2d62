"""Markdown, less its front matter and footnotes."""

import re

from markdown_it import MarkdownIt

from stoicgen.text.cleaning import normalise
from stoicgen.text.readers import html
from stoicgen.text.readers.document import Document

FRONT_MATTER = re.compile(r"\A(---|\+\+\+)\s*\n(?=[\w-]+\s*[:=]).*?\n\1\s*\n", re.DOTALL)
FOOTNOTE = re.compile(r"^\[\^[\w-]+\]:.*|\[\^[\w-]+\]", re.MULTILINE)


def read(text: str, name: str) -> Document:
    # Line breaks are kept, so that a poem stays one; cleaning joins those of prose.
    renderer = MarkdownIt("commonmark", {"breaks": True}).enable(["table", "strikethrough"])
    return html.read(renderer.render(FOOTNOTE.sub("", FRONT_MATTER.sub("", normalise(text)))), name)
