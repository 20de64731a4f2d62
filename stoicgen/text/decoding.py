"""Bytes to text."""

import codecs
import io
from collections.abc import Iterator
from contextlib import contextmanager
from typing import IO, cast

import chardet

from stoicgen.errors import CorpusError

FIRST_BYTES = 1 << 20


class NotTextError(CorpusError):
    """A file that holds something other than text."""


def decode(data: bytes, name: str, encoding: str | None = None) -> str:
    if not data:
        return ""
    encoding = encoding or _detect(data, name)
    with _explaining(name, encoding):
        text = data.decode(encoding).removeprefix("\ufeff")
    if codecs.lookup(encoding).name == "iso8859-1":
        from ftfy.fixes import fix_c1_controls

        return fix_c1_controls(text)
    return text


def stream_lines(stream: IO[bytes], name: str, encoding: str | None = None) -> Iterator[str]:
    """Each line as soon as it arrives, with its end. The encoding is that of what arrives first."""
    buffered = io.BufferedReader(cast(io.RawIOBase, stream), FIRST_BYTES)
    if first := buffered.peek():
        encoding = encoding or _detect(first, name)
        with _explaining(name, encoding):
            yield from io.TextIOWrapper(buffered, encoding, newline="\n")


def _detect(data: bytes, name: str) -> str:
    # What is labelled Latin-1 is mostly Windows-1252, and so with other pairs: browsers read the larger one too.
    encoding = chardet.detect(data, max_bytes=len(data), prefer_superset=True)["encoding"]
    if encoding is None:
        raise NotTextError(f"{name}: not text; save it as .txt, .md, .html, .epub, .docx, .csv or .jsonl")
    # A stream that starts as plain ASCII may not go on so.
    return "utf-8" if encoding == "Windows-1252" and data.isascii() else encoding


@contextmanager
def _explaining(name: str, encoding: str) -> Iterator[None]:
    try:
        yield
    except (LookupError, TypeError):
        raise CorpusError(f'unknown encoding "{encoding}"; try utf-8, utf-16 or windows-1252') from None
    except UnicodeDecodeError as error:
        where = ascii(error.object[max(0, error.start - 20) : error.end + 20])[1:]
        raise CorpusError(f"{name}: {where} is not {encoding}; name its encoding with --encoding") from None
