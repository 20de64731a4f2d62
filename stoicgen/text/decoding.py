"""Bytes to text."""

import chardet

from stoicgen.errors import CorpusError


class NotTextError(CorpusError):
    """A file that holds something other than text."""


def decode(data: bytes, name: str, encoding: str | None = None) -> str:
    if not data:
        return ""
    encoding = encoding or chardet.detect(data, max_bytes=len(data))["encoding"]
    if encoding is None:
        raise NotTextError(f"{name}: not text; save it as .txt, .md, .html, .epub, .docx, .csv or .jsonl")
    try:
        return data.decode(encoding).removeprefix("\ufeff")
    except LookupError:
        raise CorpusError(f'unknown encoding "{encoding}"; try utf-8, utf-16 or windows-1252') from None
    except UnicodeDecodeError as error:
        raise CorpusError(
            f"{name}: byte {error.start:,} is not {encoding}; name its encoding with --encoding"
        ) from None
