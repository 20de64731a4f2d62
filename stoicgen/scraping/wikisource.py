"""The prose of one of Seneca's letters on Wikisource."""

from stoicgen.scraping.quotations import join_quotations
from stoicgen.text.markup import parse, remove, text_of

NOT_PROSE = "span.wst-verse, sup.reference, span.pagenum, style, link, .wst-dhr, .wst-nop, .reflist, .references"


def extract(html: str) -> str:
    letter = parse(html).select_one("div.prp-pages-output")
    if letter is None:
        return ""
    remove(letter, NOT_PROSE)
    paragraphs = text_of(letter).split("\n\n")
    # Titles are told by place and capitals, since their class also holds quotations in mid-letter.
    while paragraphs and paragraphs[0].isupper():
        del paragraphs[0]
    return join_quotations(paragraphs)
