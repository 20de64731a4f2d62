"""Project Gutenberg's header and licence."""

import re

_FLAGS = re.IGNORECASE | re.MULTILINE
START = re.compile(
    r"^ *\*{3} ?START OF TH(?:E|IS) PROJECT GUTENBERG[^*]{0,300}\*{3}|^\*END\W*THE SMALL PRINT.*", _FLAGS
)
END = re.compile(r"^ *(?:\*{3} ?)?END OF (?:TH(?:E|IS) )?PROJECT GUTENBERG", _FLAGS)
CREDITS = re.compile(r"\s*(?:Produced by|E-?text prepared by|Transcribed from)(?:.+\n)+", re.IGNORECASE)


def strip_gutenberg(text: str) -> str:
    """The book alone; or the books, where several were joined into one file."""
    if "GUTENBERG" not in text and "Gutenberg" not in text:
        return text
    books = []
    for part in START.split(text)[1:] or [text]:
        credit = CREDITS.match(part) if part is not text else None
        end = END.search(part)
        books.append(part[credit.end() if credit else 0 : end.start() if end else None])
    return "\n\n".join(books)
