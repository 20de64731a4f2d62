"""The terminal's tables as HTML, for the page and for notebooks."""

from collections.abc import Iterable
from html import escape

from rich.table import Table

from stoicgen.notebook import html_table


def parts_html(parts: Iterable[Table | str]) -> str:
    return "".join(f"<p>{escape(part)}</p>" if isinstance(part, str) else table_html(part) for part in parts)


def table_html(table: Table) -> str:
    """One with no headings opens a run."""
    columns, level = table.columns, 3 if table.show_header else 2
    headings = [column.header for column in columns if table.show_header]
    rows = zip(*(column.cells for column in columns), strict=True)
    body = html_table(headings, rows, right=[place for place, each in enumerate(columns) if each.justify == "right"])
    title = f"<h{level}>{escape(str(table.title))}</h{level}>" if table.title else ""
    kind = "figures" if columns[-1].justify == "right" else "words"
    return f"{title}<div class={kind}>{body}</div>{note(str(table.caption)) if table.caption else ''}"


def note(text: str) -> str:
    return f'<p class=note style="white-space:pre-line">{escape(text)}</p>'
