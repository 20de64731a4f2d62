"""Tables for `_repr_html_`, which is how a notebook displays an object."""

from collections.abc import Container, Iterable
from html import escape


def html_table(headings: Iterable[object], rows: Iterable[Iterable[object]], right: Container[int] = ()) -> str:
    """Every value is shown as text, a float to three places. Columns of numbers, and those in `right`, align right."""
    values = [list(row) for row in rows]
    numeric = {place for row in values for place, value in enumerate(row) if isinstance(value, int | float)}

    def cell(tag: str, place: int, value: object) -> str:
        text = "" if value is None else f"{value:.3f}" if isinstance(value, float) else str(value)
        side = "right" if place in numeric or place in right else "left"
        return f'<{tag} style="text-align:{side};white-space:pre-wrap">{escape(text)}</{tag}>'

    def line(tag: str, row: Iterable[object]) -> str:
        return f"<tr>{''.join(cell(tag, place, value) for place, value in enumerate(row))}</tr>"

    body = "".join(line("td", row) for row in values)
    # Jupyter would otherwise typeset the text between two dollar signs as mathematics.
    plain = "tex2jax_ignore mathjax_ignore"
    return f'<table class="{plain}"><thead>{line("th", headings)}</thead><tbody>{body}</tbody></table>'
