"""A document that is a zip file of parts, as EPUB and Word are."""

import io
import zipfile
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass

from stoicgen import limits
from stoicgen.errors import CorpusError
from stoicgen.text.files import File, Finder, open_zip


@dataclass(frozen=True)
class Package:
    """Each part is charged to the size limit as it is read."""

    name: str
    archive: zipfile.ZipFile
    finder: Finder

    def __contains__(self, path: str) -> bool:
        return path in self.archive.NameToInfo

    def size(self, path: str) -> int:
        return self.archive.getinfo(path).file_size

    def check_size(self, paths: Iterable[str]) -> None:
        self.finder.check_size(sum(map(self.size, paths)), self.name)

    def read(self, path: str) -> bytes:
        self.finder.charge(self.size(path), self.name)
        check_markup_size(self.size(path), f"{self.name}/{path}")
        return self.archive.read(path)


@contextmanager
def open_package(file: File, finder: Finder) -> Iterator[Package]:
    finder.bytes_left += len(file.data)
    with open_zip(io.BytesIO(file.data), file.name) as archive:
        yield Package(file.name, archive, finder)


def check_markup_size(size: int, name: str) -> None:
    if size > limits.MARKUP_BYTES:
        limit = limits.MARKUP_BYTES // limits.MEGABYTE
        raise CorpusError(f"{name} is over the limit of {limit} MB for one page; split it, or save it as plain text")
