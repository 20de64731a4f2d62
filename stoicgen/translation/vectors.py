"""Word vectors in GloVe's or fastText's text format. Such files run to gigabytes, so they are read as a stream."""

import gzip
import io
import re
import zipfile
import zlib
from collections.abc import Iterator, Sequence
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass
from itertools import chain, islice
from os import PathLike
from pathlib import Path
from typing import IO, cast

import numpy as np
from numpy.typing import NDArray

from stoicgen.errors import CorpusError
from stoicgen.text.cleaning import normalise
from stoicgen.text.decoding import stream_lines
from stoicgen.text.files import explaining, is_hidden
from stoicgen.text.words import fold
from stoicgen.translation.lines import ABOUT, split_lines

NUMBER = re.compile(r"[-+]?(\d+\.?\d*|\.\d+)(e[-+]?\d+)?", re.IGNORECASE)
SAMPLE_LINES, SAMPLE_BYTES = 50, 1 << 20
DAMAGED = "\ufffd"


@dataclass(frozen=True)
class Vectors:
    name: str
    table: NDArray[np.float32]  # (words, width); zero where none was found
    found: NDArray[np.bool_]


def read_vectors(path: str, words: Sequence[str]) -> Vectors:
    """A vector for each word: its own, or else the first that differs only in case."""
    exact: dict[str, NDArray[np.float32]] = {}
    alike: dict[str, NDArray[np.float32]] = {}
    wanted = set(map(fold, words))
    with _opened(Path(path).expanduser()) as (name, stream, _):
        lines = (line.strip("\ufeff \t\r") for each in _lines(stream, name) for line in split_lines(each))
        numbered = ((number, line.replace("\t", " ")) for number, line in enumerate(lines, 1) if line)
        sample = list(islice(numbered, SAMPLE_LINES))
        if sample and re.fullmatch(r"\d+ +\d+", sample[0][1]):
            del sample[0]  # a header: the number of words, and their width
        width = _width([line for _, line in sample], name)
        for number, line in chain(sample, numbered):
            if DAMAGED in line or fold(normalise(line.partition(" ")[0])) not in wanted:
                continue
            token, *values = line.rsplit(None, width)  # from the right, since a token may hold spaces
            if len(values) < width or not all(map(NUMBER.fullmatch, values)):
                raise CorpusError(f"{name}: line {number:,} is not a word and {width} numbers")
            token, vector = normalise(token), np.array(values, np.float32)
            exact.setdefault(token, vector)
            alike.setdefault(fold(token), vector)
    table = np.stack([exact.get(word, alike.get(fold(word), np.zeros(width, np.float32))) for word in words])
    return Vectors(name, table, np.asarray(table.any(axis=1)))


def fingerprint(path: str | PathLike[str]) -> str:
    """Of the content, wherever it lies and however it is packed. A zip file's own list gives it without unpacking."""
    with _opened(Path(path).expanduser()) as (_, stream, entry):
        checksum, size = (entry.CRC, entry.file_size) if entry else (0, 0)
        while not entry and (block := stream.read(1 << 20)):
            checksum, size = zlib.crc32(block, checksum), size + len(block)
    return f"{checksum:08x}-{size}"


def _lines(stream: IO[bytes], name: str) -> Iterator[str]:
    """The tools that write UTF-8 cut long words in mid-character, which must cost only those words."""
    buffered = io.BufferedReader(cast(io.RawIOBase, stream), SAMPLE_BYTES)
    start = buffered.peek().decode(errors="replace")
    foreign = [line for line in start.split("\n") if not line.isascii()]
    damaged = sum(DAMAGED in line for line in foreign)
    if "\0" in start or (damaged > 1 and 2 * damaged > len(foreign)):  # not UTF-8 at all
        return stream_lines(buffered, name)
    return io.TextIOWrapper(buffered, "utf-8", "replace", newline="\n")


def _width(lines: list[str], name: str) -> int:
    """The commonest count of numbers at the end of a line."""
    counts = []
    for line in lines:
        values = line.split()[:0:-1]
        counts.append(next((index for index, each in enumerate(values) if not NUMBER.fullmatch(each)), len(values)))
    width = max(counts, key=counts.count, default=0)
    if not width:
        raise CorpusError(f"{name} holds no word vectors; expected a word and its numbers on each line, as text")
    return width


@contextmanager
def _opened(path: Path) -> Iterator[tuple[str, IO[bytes], zipfile.ZipInfo | None]]:
    """Of a zip file, the entry that the path goes on to name, or else the smallest."""
    archive_path = next((each for each in (path, *path.parents) if each.suffix == ".zip" and each.is_file()), None)
    with explaining(str(path)), ExitStack() as stack:
        if archive_path is None:
            opener = gzip.open if path.suffix == ".gz" else open
            yield str(path), cast(IO[bytes], stack.enter_context(opener(path, "rb"))), None
            return
        archive = stack.enter_context(zipfile.ZipFile(archive_path))
        entries = [
            entry.filename
            for entry in sorted(archive.infolist(), key=lambda entry: entry.file_size)
            if not entry.is_dir()
            and not any(is_hidden(part) or ABOUT.match(part) for part in entry.filename.split("/"))
        ]
        asked = [entry for entry in entries if path in (archive_path, archive_path / entry)]
        if not asked:
            raise CorpusError(f"{path}: no such file in the archive, which has {', '.join(entries[:8]) or 'none'}")
        yield f"{archive_path}/{asked[0]}", stack.enter_context(archive.open(asked[0])), archive.getinfo(asked[0])
