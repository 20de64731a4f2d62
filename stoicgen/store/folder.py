"""Reading and writing the files of a models folder. docs/format.md describes them."""

import json
import zlib
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path, PureWindowsPath
from typing import Any, Generic, TypeVar

import numpy as np
from numpy.typing import NDArray
from pydantic import ValidationError
from pydantic_core import to_json
from safetensors import SafetensorError
from safetensors.numpy import load, save

from stoicgen.atomic import write_atomically
from stoicgen.errors import ModelsError, TrainingError
from stoicgen.store.manifest import FORMAT, CharacterManifest, Manifest, MemberRecord, TranslationManifest
from stoicgen.store.quantisation import SCALE, TABLE

Arrays = dict[str, NDArray[Any]]
MANIFEST = "manifest.json"
NEXT_MANIFEST = "manifest.next.json"  # of a run that will replace this folder's once it is whole
VALIDATION = "validation"  # beside a member's weights: its log-probability of each validation symbol
CHECKSUM = "checksum"
SETTINGS_CHECKSUMS = "settings_checksums"  # in the manifest's file alone, so that they follow a change made in code
RESTORE = "restore it from a copy, or train again with --replace"
M = TypeVar("M", bound=Manifest[Any])


@dataclass
class Folder(Generic[M]):
    path: Path
    manifest: M
    manifest_name: str = MANIFEST

    @staticmethod
    def open(path: Path, manifest_name: str = MANIFEST) -> "Folder[Any]":
        file = path / manifest_name
        if not file.is_file():
            raise ModelsError(f"{file} is missing; name a folder that `stoicgen train` wrote")
        with _explaining(file):
            fields = json.loads(file.read_bytes())
            if fields["format"] > FORMAT:
                raise ModelsError(f"{file} has format {fields['format']}, and this reads {FORMAT}; upgrade stoicgen")
            stored = dict(fields.pop(SETTINGS_CHECKSUMS)) if fields["format"] > 1 else {}
            model = TranslationManifest if fields["task"] == "translation" else CharacterManifest
            manifest: Manifest[Any] = model.model_validate(fields)
            for name, checksum in _settings_checksums(manifest).items():
                if stored.get(name, checksum) != checksum:
                    raise ValueError(f"its {name} is not as it was in training")
        for member in manifest.members:
            if vectors := member.requested.get("vectors"):  # of which format 1 kept the whole path
                member.spec.vectors = member.requested["vectors"] = PureWindowsPath(vectors).name
        return Folder(path, manifest, manifest_name)

    def verify(self, members: list[MemberRecord[Any]]) -> None:
        """Raise if a file that loading these members would read is damaged."""
        for name in self.manifest.checksums:
            self.checked_file(name)
        for member in members:
            self.read_weights(member)

    def write_manifest(self) -> None:
        self.manifest.format = FORMAT
        fields = self.manifest.model_dump(mode="json") | {SETTINGS_CHECKSUMS: _settings_checksums(self.manifest)}
        _write(self.path / self.manifest_name, to_json(fields, indent=1) + b"\n")

    def checked_file(self, name: str) -> Path:
        """One of the files that never change, once it has been found whole."""
        with _explaining(self._file(name)), self._file(name).open("rb") as file:
            checksum = 0
            while block := file.read(1 << 20):
                checksum = zlib.crc32(block, checksum)
            if checksum != self.manifest.checksums[name]:
                raise ValueError("its checksum is wrong")
        return self._file(name)

    def write_files(self, contents: dict[str, bytes]) -> None:
        self.manifest.checksums = {name: zlib.crc32(data) for name, data in contents.items()}
        for name, data in contents.items():
            _write(self._file(name), data)

    def read_weights(self, member: MemberRecord[Any]) -> Arrays:
        """As they are stored: an 8-bit context table stays so."""
        file = self._weights_file(member)
        with _explaining(file):
            arrays = _read_arrays(file)
            shapes = self.manifest.shapes(member.spec)
            if TABLE in shapes and arrays[TABLE].dtype == np.int8:
                shapes[SCALE] = (shapes[TABLE][0], 1)
            for name, shape in shapes.items():
                if arrays[name].shape != shape:
                    raise ValueError(f"{name} has shape {arrays[name].shape}, and the manifest says {shape}")
            return arrays

    def write_weights(self, member: MemberRecord[Any], arrays: Arrays) -> None:
        _write_arrays(self._weights_file(member), arrays)

    def read_checkpoint(self, member: MemberRecord[Any]) -> Arrays | None:
        file = self._checkpoint_file(member)
        with _explaining(file, "delete it, and training goes on from the member's best weights"):
            return _read_arrays(file) if file.exists() else None

    def write_checkpoint(self, member: MemberRecord[Any], arrays: Arrays) -> None:
        _write_arrays(self._checkpoint_file(member), arrays)

    def delete_member(self, member: MemberRecord[Any]) -> None:
        _delete(self._weights_file(member))
        _delete(self._checkpoint_file(member))

    def delete_arrays(self) -> None:
        """Delete the files that the manifest lists, and no others."""
        for member in self.manifest.members:
            self.delete_member(member)
        for name in self.manifest.checksums:
            _delete(self._file(name))

    def _file(self, name: str) -> Path:
        return self.path / f"{self.manifest.token}-{name}"

    def _weights_file(self, member: MemberRecord[Any]) -> Path:
        return self._file(f"{member.name}.safetensors")

    def _checkpoint_file(self, member: MemberRecord[Any]) -> Path:
        return self._file(f"{member.name}.checkpoint")


@contextmanager
def writing(path: Path) -> Iterator[None]:
    try:
        yield
    except OSError as error:
        raise TrainingError(
            f"can't write {path}: {error.strerror}. What was saved is safe: mend that, and the same command resumes"
        ) from error


def _write(file: Path, data: bytes) -> None:
    with writing(file):
        write_atomically(file, data)


def _delete(file: Path) -> None:
    with suppress(FileNotFoundError, PermissionError):  # Windows keeps a file that a reader has open
        file.unlink()


def _settings_checksums(manifest: Manifest[Any]) -> dict[str, int]:
    settings = manifest.fixed_settings()
    return {name: zlib.crc32(json.dumps(value, sort_keys=True).encode()) for name, value in settings.items()}


def _checksum(arrays: Arrays) -> int:
    checksum = 0
    for name in sorted(arrays):
        checksum = zlib.crc32(arrays[name].data, checksum)
    return checksum


def _write_arrays(file: Path, arrays: Arrays) -> None:
    # The checksum travels in the file, so that a reader needs no manifest of the same moment.
    arrays = {name: np.asarray(array, order="C") for name, array in arrays.items()}
    _write(file, save(arrays | {CHECKSUM: np.array(_checksum(arrays), np.uint32)}))


def _read_arrays(file: Path) -> Arrays:
    arrays = load(file.read_bytes())
    if arrays.pop(CHECKSUM) != _checksum(arrays):
        raise ValueError("its checksum is wrong")
    return arrays


@contextmanager
def _explaining(file: Path, mend: str = RESTORE) -> Iterator[None]:
    try:
        yield
    except OSError as error:
        raise ModelsError(f"{file}: {error.strerror}; {mend}") from error
    except (ValueError, KeyError, TypeError, SafetensorError) as error:
        cause = str(error)
        if isinstance(error, ValidationError):
            first = error.errors()[0]
            cause = f"{'.'.join(map(str, first['loc']))}: {first['msg']}"
        elif isinstance(error, KeyError):
            cause = f"it lacks {error}"
        raise ModelsError(f"{file} is damaged ({cause}); {mend}") from error
