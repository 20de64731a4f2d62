"""Plain text, which may be a series of texts between a language model's markers."""

import re

from stoicgen.text.readers.document import Document

MARKER = re.compile(r"<\|(?:start|end|begin)_?of_?text\|>")


def read(text: str, name: str) -> Document:
    parts = MARKER.split(text)
    return Document(name, text) if len(parts) == 1 else Document.of_messages(name, ((part, None) for part in parts))
