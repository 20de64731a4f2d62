"""The prose of a Standard Ebooks chapter."""

from stoicgen.scraping.quotations import join_quotations
from stoicgen.text.markup import parse, remove, text_of

NOT_PROSE = (
    "h2, h3, h4, hgroup, header, cite, "
    r'section[epub\:type~="introduction"], section[xml\:lang="la"]'  # the translator's preface; fragments in Latin
)


def extract(xhtml: str) -> str:
    chapter = parse(xhtml).select_one(r'body[epub\:type~="bodymatter"]')
    if chapter is None:
        return ""
    remove(chapter, NOT_PROSE)
    return join_quotations(text_of(chapter).split("\n\n"))
