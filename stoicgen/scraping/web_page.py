"""The main text of a page on any site."""

import re

from stoicgen.text.cleaning import lay_out, normalise
from stoicgen.text.gutenberg import strip_gutenberg
from stoicgen.text.markup import parse, remove, text_of


def extract(page: str) -> str:
    if re.search(r"<(html|body|p|div)\b", page, re.IGNORECASE):
        import trafilatura

        whole = parse(page)
        remove(whole, "sup.reference, .footnote-ref")
        page = text_of(parse(trafilatura.extract(str(whole), output_format="html", include_comments=False) or ""))
    return lay_out(strip_gutenberg(normalise(page)), "verse")  # as it is, until its kind is known
