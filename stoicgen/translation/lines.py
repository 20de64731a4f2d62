"""Text that has one sentence a line. Only real line ends end one."""

import re
import reprlib
import sys
from collections.abc import Iterator
from numbers import Real
from pathlib import Path, PureWindowsPath

from stoicgen.errors import CorpusError, UsageError
from stoicgen.text.cleaning import normalise
from stoicgen.text.decoding import decode, stream_lines
from stoicgen.text.files import STANDARD_INPUT, Finder

ABOUT = re.compile(r"_|readme|licen[cs]e", re.IGNORECASE)  # how a file starts its name, if it only describes the rest


def tidy(sentence: str) -> str:
    """One form of accents and of spaces, whatever stood inside the line."""
    return " ".join(normalise(sentence).split())


def cell_text(cell: object) -> str:
    """A table's empty cell comes as None, or from pandas as NaN or NA, and a cell of digits as a number."""
    if isinstance(cell, str):
        return cell
    if cell is None or str(cell) in ("nan", "<NA>"):
        return ""
    if isinstance(cell, Real):
        return str(cell)
    raise UsageError(f"expected a sentence, but got {reprlib.repr(cell)}")


def split_lines(text: str) -> list[str]:
    """A carriage return ends lines only in a text that has no line feed."""
    end = "\n" if "\n" in text else "\r"
    return text.removesuffix(end).split(end) if text else []


def read_one_file(path: Path, encoding: str | None) -> tuple[str, str]:
    """The name and the text of a file, or of the one that an archive or a folder holds."""
    files = [file for file in Finder().find(path) if file.named or not ABOUT.match(_base_name(file.name))]
    if len(files) != 1:
        names = "".join(f", {_base_name(file.name)}" for file in files[:6])
        raise CorpusError(f"{path} holds {len(files)} files{names}; name a single file, unpacked if need be")
    return files[0].name, decode(files[0].data, files[0].name, encoding)


def _base_name(name: str) -> str:
    """Windows's rules split at both slashes, and the name of an archive's entry may hold both."""
    return PureWindowsPath(name).name


def read_lines(path: Path, encoding: str | None = None) -> Iterator[str]:
    """From standard input, "-", each comes as soon as it is typed."""
    if str(path) != "-":
        yield from split_lines(read_one_file(path, encoding)[1])
        return
    # Unbuffered, so that a thread still waiting on it holds no lock when Python ends.
    stream = open(sys.stdin.fileno(), "rb", buffering=0, closefd=False)  # noqa: SIM115
    for line in stream_lines(stream, STANDARD_INPUT, encoding):
        yield from split_lines(line)
