"""Signs that what was read is not writing, to be said before any time goes into training on it."""

import re
from collections import defaultdict

from stoicgen.text.kinds import Kind
from stoicgen.text.readers.document import Document
from stoicgen.text.sentences import STOPS

SAMPLE = 10_000  # characters of each document
SUSPECT_SHARE = 0.3  # of a sample's characters, in lines that show the sign
LONGEST_SENTENCE = 1_000  # on average; past it, sentences have no ends
_TIME = r"\d\d?:\d\d"
SIGNS = {
    "a log": re.compile(
        rf"^.{{0,50}}{_TIME}:\d\d|^\W{{0,2}}(?:\d+[./-]\d+[./-]\d+\W{{1,3}})?{_TIME}\S{{0,3}} .{{0,30}}[:>\]-] "
        r"|^.{0,40}\b(?:DEBUG|INFO|WARN|ERROR)\b[\]: ]"
    ),
    "markup": re.compile(
        r"</\w+>|<\w+(?: [\w:-]+=[\"']|/?>)|&(?:amp|quot|lt|gt|nbsp|#\d+);|\\[a-z]+[{\d\\]|\{\{\w|\[\[\w|\[/\w+\]"
        r"|<\|\w+\|>"
    ),
    "code": re.compile(
        r"(?:\{|\);|^\s*[})\]];?,?)\s*\Z|^\s*(?:[\w.\[\]]+ ){1,3}[+:-]?= ?\S|\w\([\w\"')][^()]*[:;)]\s*\Z"
        r"|\"\w+\" ?: ?[\"\d\[{tfn]"
        r"|^\s*(?:import [\w.]+\s*\Z|from [\w.]+ import |#include|def \w+\("
        r"|[a-z-]+: [#\w.%-]+(?: \w+)?;|return\b.*[\w)\];]\Z|(?:if|for) .*[=<>(].*:\Z)"
    ),
}


def warnings(documents: list[Document], kind: Kind) -> list[str]:
    suspects: defaultdict[str, list[str]] = defaultdict(list)
    characters = stops = 0
    for document in documents:
        start = max(0, len(document.text) - SAMPLE) // 2
        sample = document.text[start : start + SAMPLE]
        if looks_like := _looks_like(sample):
            suspects[looks_like].append(document.name)
        characters += len(sample)
        stops += sum(map(sample.count, STOPS))
    found = [
        f"warning: {names[0]}{f' and {len(names) - 1:,} more' if names[1:] else ''} looks like {what}, not writing, "
        "and the models would learn that too; `stoicgen read` shows it"
        for what, names in suspects.items()
    ]
    if kind == "prose" and characters > LONGEST_SENTENCE * (stops + 0.3):
        found.append(
            "warning: the text has no sentence ends, or hardly any, so generated sentences won't end either; "
            "add full stops, or put each sentence on a line of its own and use --kind items"
        )
    return found


def _looks_like(sample: str) -> str | None:
    # A long line counts in pieces, so that one tag doesn't taint a whole paragraph.
    lines = [line[at : at + 200] for line in sample.split("\n") for at in range(0, len(line), 200)]
    shares = {what: sum(len(line) for line in lines if sign.search(line)) for what, sign in SIGNS.items()}
    likeliest = max(shares, key=shares.__getitem__)
    return likeliest if shares[likeliest] > SUSPECT_SHARE * len(sample) else None
