"""Tables for `_repr_html_`, which is how a notebook displays an object."""

from collections.abc import Iterable
from html import escape


def html_table(headings: Iterable[object], rows: Iterable[Iterable[object]]) -> str:
    """Every value is shown as text, and a float to three places."""
    body = "".join(_row("td", row) for row in rows)
    # Jupyter would otherwise typeset the text between two dollar signs as mathematics.
    plain = "tex2jax_ignore mathjax_ignore"
    return f'<table class="{plain}"><thead>{_row("th", headings)}</thead><tbody>{body}</tbody></table>'


def _row(tag: str, values: Iterable[object]) -> str:
    return f"<tr>{''.join(_cell(tag, value) for value in values)}</tr>"


def _cell(tag: str, value: object) -> str:
    text = "" if value is None else f"{value:.3f}" if isinstance(value, float) else str(value)
    side = "right" if isinstance(value, int | float) else "left"
    return f'<{tag} style="text-align:{side};white-space:pre-wrap">{escape(text)}</{tag}>'
