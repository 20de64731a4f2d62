"""Holding text out of a corpus, in blocks of whole paragraphs."""

from collections.abc import Callable
from dataclasses import replace

from stoicgen import Corpus

BLOCK = 3000  # characters, at least


def hold_out(corpus: Corpus, part_of: Callable[[str, int], str | None]) -> tuple[Corpus, dict[str, str]]:
    """What is left, and each part's text. `part_of` names the part for a work's nth block, or None to keep it."""
    works, parts = [], {}
    for work in corpus.works:
        kept, number, size = [], 0, 0
        for paragraph in work.text.strip().split("\n\n"):
            part = part_of(work.name, number)
            (kept if part is None else parts.setdefault(part, [])).append(paragraph)
            size += len(paragraph)
            if size >= BLOCK:
                number, size = number + 1, 0
        works.append(replace(work, text="\n\n".join(kept) + "\n"))
    return replace(corpus, works=tuple(works)), {name: "\n\n".join(part) + "\n" for name, part in parts.items()}


def bundled_part(work: str, number: int) -> str | None:
    """What the bundled ensemble never sees: "test" only measures it, and "fit" is for choosing settings."""
    if number % 20 == 7 and work in ("meditations", "letters"):
        return "test"
    return "fit" if number % 60 == 33 else None
