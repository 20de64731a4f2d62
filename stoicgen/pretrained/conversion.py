"""The transformer's graph and 8-bit weights as files, kept in the user's cache folder so that they are made once.

The runtime maps such weights from the disk, so they are never in memory twice.
"""

import hashlib
import os
import shutil
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any, BinaryIO, TypeVar

import numpy as np
from filelock import FileLock
from numpy.typing import NDArray
from platformdirs import user_cache_path

from stoicgen.errors import GuideError
from stoicgen.inference.onnx_graph import ELEMENT_TYPES, Graph, _message
from stoicgen.pretrained import products, transformer
from stoicgen.pretrained.checkpoint import Checkpoint

GRAPH, WEIGHTS, FIRST_TOKEN = "graph.onnx", "weights.bin", "first-token.npz"
PAGE = 4096
Loaded = TypeVar("Loaded")


def load_converted(checkpoint: Checkpoint, load: Callable[[Path], Loaded]) -> Loaded:
    """`load` of the folder with those files, which are made anew if they are missing, out of date or damaged."""
    folder = user_cache_path("stoicgen") / "guides" / _digest(checkpoint.folder.resolve()) / _fingerprint(checkpoint)
    with suppress(OSError):  # a cache that can't be written only costs time
        folder.parent.mkdir(parents=True, exist_ok=True)
        with FileLock(folder.parent.with_suffix(".lock")):
            with suppress(Exception):  # the runtime's errors have no other base
                return load(folder)
            for outdated in folder.parent.iterdir():
                shutil.rmtree(outdated, ignore_errors=True)
            with TemporaryDirectory(dir=folder.parent) as partial:
                _convert(checkpoint, Path(partial))
                Path(partial).rename(folder)
            return load(folder)
    try:
        with TemporaryDirectory(ignore_cleanup_errors=True) as temporary:
            _convert(checkpoint, Path(temporary))
            return load(Path(temporary))
    except OSError as error:
        raise GuideError(f"can't write the 8-bit copy of {checkpoint.name} to {folder}: {error.strerror}") from error


def _convert(checkpoint: Checkpoint, folder: Path) -> None:
    with (folder / WEIGHTS).open("wb") as file:
        graph = _GraphWithWeightsFile(file)
        with checkpoint.computing():
            cache, hidden = transformer.build(graph, checkpoint)
        file.flush()
        os.fsync(file.fileno())
    (folder / GRAPH).write_bytes(graph.serialise())
    np.savez(folder / FIRST_TOKEN, cache=cache, hidden=hidden)


def _fingerprint(checkpoint: Checkpoint) -> str:
    """Changes with the model's files, the code that converts them, and the kind of processor."""
    sources = [(path.stat().st_size, path.stat().st_mtime_ns) for path in checkpoint.files]
    code = [Path(file).read_bytes() for file in (__file__, products.__file__, transformer.__file__)]
    return _digest((checkpoint.config, sources, code, products.weight_levels()))


def _digest(value: object) -> str:
    return hashlib.sha256(ascii(value).encode()).hexdigest()[:16]


class _GraphWithWeightsFile(Graph):
    """Writes each 8-bit kernel out at once, as ONNX's external data."""

    def __init__(self, file: BinaryIO) -> None:
        super().__init__()
        self._file = file

    def _constant(self, array: NDArray[Any]) -> str:
        if array.dtype != np.int8:
            return super()._constant(array)
        self._file.write(bytes(-self._file.tell() % PAGE))
        place = {"location": WEIGHTS, "offset": self._file.tell(), "length": array.nbytes}
        self._file.write(np.ascontiguousarray(array).data)
        name, entries = next(self._names), [_message({1: key, 2: str(value)}) for key, value in place.items()]
        tensor = _message({1: list(array.shape), 2: ELEMENT_TYPES["int8"], 8: name, 13: entries, 14: 1})
        self._pieces.append(_message({5: tensor}))
        return name
