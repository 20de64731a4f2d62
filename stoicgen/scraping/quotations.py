"""Mending sentences that a displayed quotation splits into several paragraphs."""

from stoicgen.text.cleaning import normalise
from stoicgen.text.sentences import ENDS_SENTENCE


def join_quotations(blocks: list[str]) -> str:
    paragraphs: list[str] = []
    for block in filter(None, (" ".join(normalise(block).split()) for block in blocks)):
        if paragraphs and (block[0].islower() or not ENDS_SENTENCE.search(paragraphs[-1][-12:])):
            paragraphs[-1] += f" {block}"
        else:
            paragraphs.append(block)
    return "\n".join(f"{paragraph}\n" for paragraph in paragraphs)
