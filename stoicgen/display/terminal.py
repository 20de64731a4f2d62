"""Writing to the terminal, where users' text must stay text."""

import re
import sys
from functools import cache
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from rich.console import Console

CONTROLS = re.compile("[\x00-\x08\x0b-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069\ud800-\udfff]")


def printable(text: str) -> str:
    """Control characters become their visible symbols, such as ␛."""
    return CONTROLS.sub(lambda found: chr(0x2400 + ord(found[0])) if found[0] < " " else "\ufffd", text)


@cache
def console(stderr: bool = True) -> "Console":
    from rich.console import Console

    return Console(stderr=stderr, markup=False, highlight=False, emoji=False)


def write_result(text: str) -> None:
    sys.stdout.write(printable(text))
    sys.stdout.flush()


def write_line(message: str) -> None:
    """One plain line on standard error."""
    print(printable(message).replace("\n", " "), file=sys.stderr, flush=True)
