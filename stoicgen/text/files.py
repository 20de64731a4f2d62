"""Finding the files behind a path: folders, standard input and archives."""

import gzip
import io
import lzma
import mimetypes
import re
import sys
import tarfile
import zipfile
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from pathlib import Path, PurePosixPath
from typing import IO

from stoicgen import limits
from stoicgen.errors import CorpusError
from stoicgen.text.exports import unwanted
from stoicgen.text.provenance import RECORD

STANDARD_INPUT = "standard input"
MEDIA = ("image/", "audio/", "video/", "font/")
MEDIA_SUFFIXES = (".webp", ".opus", ".ogg", ".m4a", ".heic", ".tgs", ".woff2")  # which not every system knows
NAMED_MEDIA = 5  # more are only counted
ARCHIVES = (".zip", ".tar", ".tgz", ".tar.gz")
DAMAGE = (zipfile.BadZipFile, gzip.BadGzipFile, tarfile.TarError, zlib.error, lzma.LZMAError, EOFError)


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
    """Yields files in reading order, within one size limit for them all. What is skipped is not charged."""

    notes: list[str] = field(default_factory=list)
    bytes_left: int = field(default_factory=lambda: limits.CORPUS_BYTES)

    def find(self, path: Path) -> Iterator[File]:
        if str(path) == "-":
            yield from self.unpack(File(STANDARD_INPUT, self._take(sys.stdin.buffer, STANDARD_INPUT), named=True))
            return
        with explaining(str(path)):
            paths = [path]
            if path.is_dir():
                inside = [each.relative_to(path).as_posix() for each in self._walk(path, set())]
                paths = [path / inside[index] for index in self._chosen(inside, str(path))]
            self.check_size(sum(each.stat().st_size for each in paths if not _is_archive(each.name)), str(path))
        for each in paths:
            with explaining(str(each)), each.open("rb") as stream:
                if _is_archive(each.name) and stream.seekable():
                    yield from self._members(stream, str(each), depth=0)
                else:
                    yield from self.unpack(File(str(each), self._take(stream, str(each)), named=each == path))

    def unpack(self, file: File, depth: int = 0) -> Iterator[File]:
        if file.suffix != ".gz" and not _is_archive(file.name):
            yield file
            return
        if depth == limits.ARCHIVE_DEPTH:
            raise CorpusError(f"{file.name}: archives may nest {limits.ARCHIVE_DEPTH} deep; unpack it first")
        self.bytes_left += len(file.data)
        if _is_archive(file.name):
            yield from self._members(io.BytesIO(file.data), file.name, depth)
        else:
            with explaining(file.name), gzip.open(io.BytesIO(file.data)) as stream:
                data = self._take(stream, file.name)
            yield from self.unpack(File(file.name[: -len(".gz")], data, file.named), depth + 1)

    def charge(self, size: int, name: str) -> None:
        self.check_size(size, name)
        self.bytes_left -= size

    def check_size(self, size: int, name: str) -> None:
        if size > self.bytes_left:
            limit = limits.CORPUS_BYTES // limits.MEGABYTE
            raise CorpusError(f"{name} takes the text past the limit of {limit} MB, unpacked; use a part of it")

    def _members(self, stream: IO[bytes], name: str, depth: int) -> Iterator[File]:
        members = self._zip_members if name.lower().endswith(".zip") else self._tar_members
        for path, data in members(stream, name):
            yield from self.unpack(File(f"{name}/{path}", data, named=False), depth + 1)

    def _zip_members(self, stream: IO[bytes], name: str) -> Iterator[tuple[str, bytes]]:
        with open_zip(stream, name) as archive:
            entries = sorted(archive.infolist(), key=lambda entry: _natural_order(entry.filename))
            entries = [entry for entry in entries if not entry.is_dir()]
            chosen = [entries[index] for index in self._chosen([entry.filename for entry in entries], name)]
            self.charge(sum(entry.file_size for entry in chosen), name)  # zipfile never reads past a declared size
            for entry in chosen:
                yield entry.filename, archive.read(entry)

    def _tar_members(self, stream: IO[bytes], name: str) -> Iterator[tuple[str, bytes]]:
        """A tar file has no index, so it is read in one pass, and the choice is made afterwards."""
        members = []
        with explaining(name), tarfile.open(fileobj=stream) as archive:
            for count, entry in enumerate(archive, 1):
                _check_count(count, name)
                if entry.isfile() and (content := archive.extractfile(entry)):
                    self.check_size(entry.size, name)
                    data = b"" if is_media(entry.name) else self._take(content, name)
                    members.append((PurePosixPath(entry.name).as_posix(), data))
        members.sort(key=lambda member: _natural_order(member[0]))
        return (members[index] for index in self._chosen([path for path, _ in members], name))

    def _chosen(self, paths: list[str], container: str) -> list[int]:
        """Which of the paths in a folder or an archive may hold writing."""
        others, counts = unwanted(paths, Path(container).name)
        self.notes += [
            f"{container}: skipped {n:,} other file(s) of the {source} export" for source, n in counts.items()
        ]
        chosen, media = [], []
        for index, path in enumerate(paths):
            if path in others:
                continue
            if any(map(is_hidden, PurePosixPath(path).parts)):
                self.notes.append(f"skipped {container}/{path}: hidden")
            elif is_media(path):
                media.append(f"skipped {container}/{path}: not text")
            else:
                chosen.append(index)
        counted = f"{container}: skipped {len(media):,} pictures, sounds and videos"
        self.notes += media if len(media) <= NAMED_MEDIA else [counted]
        return chosen

    def _walk(self, folder: Path, visited: set[Path]) -> Iterator[Path]:
        visited.add(folder.resolve())
        for path in sorted(folder.iterdir(), key=lambda path: _natural_order(path.name)):
            if is_hidden(path.name):
                if path.name not in (".gitkeep", RECORD):
                    self.notes.append(f"skipped {path}: hidden")
            elif path.is_file():
                yield path
            elif path.is_dir() and path.resolve() not in visited:
                yield from self._walk(path, visited)
            else:
                self.notes.append(f"skipped {path}: not a file, or a folder already read")

    def _take(self, stream: IO[bytes] | gzip.GzipFile, name: str) -> bytes:
        data = stream.read(self.bytes_left + 1)
        self.charge(len(data), name)
        return data


@contextmanager
def explaining(name: str) -> Iterator[None]:
    try:
        yield
    except FileNotFoundError:
        raise CorpusError(f"{name}: no such file or folder") from None
    except (*DAMAGE, KeyError, NotImplementedError) as error:
        raise CorpusError(f"{name} is damaged, or not what its name says ({error})") from error
    except OSError as error:
        raise CorpusError(f"{error.filename or name}: {error.strerror or error}") from error


def is_hidden(name: str) -> bool:
    return name.startswith((".", "~$")) or name == "__MACOSX"


def is_media(name: str) -> bool:
    return name.lower().endswith(MEDIA_SUFFIXES) or (mimetypes.guess_type(f"./{name}")[0] or "").startswith(MEDIA)


@contextmanager
def open_zip(stream: IO[bytes], name: str) -> Iterator[zipfile.ZipFile]:
    with explaining(name), zipfile.ZipFile(stream) as archive:
        _check_count(len(archive.infolist()), name)
        if any(entry.flag_bits & 1 for entry in archive.infolist()):
            raise CorpusError(f"{name} has a password; unpack it first")
        yield archive


def _check_count(files: int, name: str) -> None:
    if files > limits.ARCHIVE_FILES:
        raise CorpusError(f"{name} holds over {limits.ARCHIVE_FILES:,} files, which is the limit; unpack it first")


def _is_archive(name: str) -> bool:
    return name.lower().endswith(ARCHIVES)


def _natural_order(name: str) -> list[str]:
    """Put "chapter 2" before "chapter 10"."""
    return [part.zfill(20) if part.isdigit() else part.lower() for part in re.split(r"(\d+)", name)]
