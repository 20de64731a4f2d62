"""Text as a web site stored it: escaped, in HTML, or decoded wrongly."""

import re

from stoicgen.text.readers.plain import MARKER

TAG = re.compile(r"</(?:p|div|span|a|b|i|em|strong|li|blockquote|h\d)>|<(?:p|br ?/?)>", re.IGNORECASE)


def plain_text(cell: str) -> str:
    if "<" in cell:
        cell = MARKER.sub("", cell)
        if TAG.search(cell):
            from stoicgen.text.markup import fragment_text

            cell = fragment_text(cell)
    if "&" in cell or not cell.isascii():
        import ftfy.fixes

        cell = ftfy.fix_encoding(ftfy.fixes.unescape_html(cell))
    return cell
