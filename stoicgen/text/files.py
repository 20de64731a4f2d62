"""Finding the files behind a path: folders, standard input and archives."""

import gzip
import io
import mimetypes
import re
import sys
import zipfile
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from pathlib import Path, PurePosixPath
from typing import IO

from stoicgen import limits
from stoicgen.errors import CorpusError
from stoicgen.text.provenance import RECORD

STANDARD_INPUT = "standard input"
MEDIA = ("image/", "audio/", "video/", "font/")


@dataclass(frozen=True)
class File:
    name: str  # for messages; its ending tells the format
    data: bytes
    named: bool  # the user named it, so it may not be skipped

    @property
    def suffix(self) -> str:
        return PurePosixPath(self.name).suffix.lower()


@dataclass
class Finder:
    """Yields files in reading order, within one size limit for them all."""

    notes: list[str] = field(default_factory=list)
    bytes_left: int = field(default_factory=lambda: limits.CORPUS_BYTES)

    def find(self, path: Path) -> Iterator[File]:
        if str(path) == "-":
            yield from self.unpack(File(STANDARD_INPUT, self._take(sys.stdin.buffer, STANDARD_INPUT), named=True))
            return
        with explaining(str(path)):
            paths = list(self._walk(path, set())) if path.is_dir() else [path]
            self._check_size(sum(each.stat().st_size for each in paths), str(path))
        for each in paths:
            with explaining(str(each)), each.open("rb") as stream:
                file = File(str(each), self._take(stream, str(each)), named=each == path)
            yield from self.unpack(file)

    @contextmanager
    def archive(self, file: File) -> Iterator[zipfile.ZipFile]:
        """Open a zip file, charging all that it unpacks to. zipfile never reads past a declared size."""
        with explaining(file.name), zipfile.ZipFile(io.BytesIO(file.data)) as archive:
            entries = archive.infolist()
            if len(entries) > limits.ARCHIVE_FILES:
                raise CorpusError(f"{file.name} holds {len(entries):,} files; the limit is {limits.ARCHIVE_FILES:,}")
            if any(entry.flag_bits & 1 for entry in entries):
                raise CorpusError(f"{file.name} has a password; unpack it first")
            self.bytes_left += len(file.data)
            self._charge(sum(entry.file_size for entry in entries), file.name)
            yield archive

    def _walk(self, folder: Path, visited: set[Path]) -> Iterator[Path]:
        visited.add(folder.resolve())
        for path in sorted(folder.iterdir(), key=lambda path: _natural_order(path.name)):
            if is_hidden(path.name):
                if path.name not in (".gitkeep", RECORD):
                    self.notes.append(f"skipped {path}: hidden")
            elif path.is_file() and (mimetypes.guess_type(path)[0] or "").startswith(MEDIA):
                self.notes.append(f"skipped {path}: not text")  # unread, so that a video can't use up the size limit
            elif path.is_file():
                yield path
            elif path.is_dir() and path.resolve() not in visited:
                yield from self._walk(path, visited)
            else:
                self.notes.append(f"skipped {path}: not a file, or a folder already read")

    def unpack(self, file: File, depth: int = 0) -> Iterator[File]:
        if file.suffix not in (".gz", ".zip"):
            yield file
        elif depth == limits.ARCHIVE_DEPTH:
            raise CorpusError(f"{file.name}: archives may nest {limits.ARCHIVE_DEPTH} deep; unpack it first")
        elif file.suffix == ".gz":
            self.bytes_left += len(file.data)
            with explaining(file.name), gzip.open(io.BytesIO(file.data)) as stream:
                data = self._take(stream, file.name)
            yield from self.unpack(File(file.name[: -len(".gz")], data, file.named), depth + 1)
        else:
            with self.archive(file) as archive:
                for name in sorted(archive.namelist(), key=_natural_order):
                    if name.endswith("/"):
                        continue
                    if any(map(is_hidden, PurePosixPath(name).parts)):
                        self.notes.append(f"skipped {file.name}/{name}: hidden")
                    else:
                        yield from self.unpack(File(f"{file.name}/{name}", archive.read(name), False), depth + 1)

    def _take(self, stream: IO[bytes] | gzip.GzipFile, name: str) -> bytes:
        data = stream.read(self.bytes_left + 1)
        self._charge(len(data), name)
        return data

    def _charge(self, size: int, name: str) -> None:
        self._check_size(size, name)
        self.bytes_left -= size

    def _check_size(self, size: int, name: str) -> None:
        if size > self.bytes_left:
            limit = limits.CORPUS_BYTES // limits.MEGABYTE
            raise CorpusError(f"{name} takes the text past the limit of {limit} MB, unpacked; use a part of it")


@contextmanager
def explaining(name: str) -> Iterator[None]:
    try:
        yield
    except FileNotFoundError:
        raise CorpusError(f"{name}: no such file or folder") from None
    except (zipfile.BadZipFile, gzip.BadGzipFile, zlib.error, EOFError, KeyError, NotImplementedError) as error:
        raise CorpusError(f"{name} is damaged, or not what its name says ({error})") from error
    except OSError as error:
        raise CorpusError(f"{error.filename or name}: {error.strerror}") from error


def is_hidden(name: str) -> bool:
    return name.startswith((".", "~$")) or name == "__MACOSX"


def _natural_order(name: str) -> list[str]:
    """Put "chapter 2" before "chapter 10"."""
    return [part.zfill(20) if part.isdigit() else part.lower() for part in re.split(r"(\d+)", name)]
