"""Project Gutenberg's header and licence."""

import re

_FLAGS = re.IGNORECASE | re.MULTILINE
START = re.compile(
    r"^ *\*{3} ?START OF TH(?:E|IS) PROJECT GUTENBERG[^*]{0,300}\*{3}|^\*END\W*THE SMALL PRINT.*", _FLAGS
)
END = re.compile(r"^ *(?:\*{3} ?)?END OF (?:TH(?:E|IS) )?PROJECT GUTENBERG", _FLAGS)
# The oldest books may have a volunteer's note below the small print, and close by repeating their first line.
OLD_NOTE = re.compile(r"\s*(?s:.{0,600})\bProject\s+Gutenberg\b.*\n(?:.+\n)*")
OLD_END = re.compile(r"^[ *]*(?:THE )?PROJECT GUTENBERG(?:'S)? E-?TEXT\b.*\n?(?:.+\n?){0,2}\s*\Z", _FLAGS)
CREDITS = re.compile(r"\s*(?:Produced by|E-?text prepared by|Transcribed from)(?:.+\n)+", re.IGNORECASE)


def strip_gutenberg(text: str) -> str:
    """The book alone; or the books, where several were joined into one file."""
    if "GUTENBERG" not in text and "Gutenberg" not in text:
        return text
    parts = START.split(text)[1:]
    if not parts:
        return _without_footer(text)
    is_old = "START OF" not in text[:30_000] and "SMALL PRINT" in text[:30_000]
    return "\n\n".join(_without_credit(_without_footer(part), is_old) for part in parts)


def _without_footer(book: str) -> str:
    end = END.search(book) or OLD_END.search(book, max(0, len(book) - 500))
    return book[: end.start()] if end else book


def _without_credit(book: str, is_old: bool) -> str:
    credit = (is_old and OLD_NOTE.match(book)) or CREDITS.match(book)
    return book[credit.end() :] if credit else book
