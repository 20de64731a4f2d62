"""A model's folder: which files it needs, and their tensors, read from the disk only as they are asked for."""

import json
import re
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray
from safetensors import SafetensorError, safe_open

from stoicgen.errors import GuideError
from stoicgen.inference.session import Floats
from stoicgen.machine import free_memory
from stoicgen.pretrained.config import Config

CONFIG, TOKENISER, CARD = "config.json", "tokenizer.json", "README.md"
WEIGHTS, INDEX = "model.safetensors", "model.safetensors.index.json"
STORED_TYPES = {"F32": "<f4", "F16": "<f2", "BF16": "<u2"}


@contextmanager
def reading(path: Path) -> Iterator[None]:
    """Explains whatever goes wrong with a file that someone else wrote."""
    try:
        yield
    except OSError as error:
        raise GuideError(f"can't read the guide's file {path}: {error.strerror or error}") from error
    except (ValueError, LookupError, TypeError, AttributeError, ArithmeticError, SafetensorError) as error:
        raise _damaged(path) from error


def runnable_config(folder: Path, name: str) -> Config:
    with reading(folder / CONFIG):
        config = Config.read(folder / CONFIG, name)
    if (needed := config.bytes_in_memory) > (free := free_memory()):
        raise GuideError(
            f"{name} needs {needed / 1e6:,.0f} MB of memory, and {free / 1e6:,.0f} MB is free: "
            "close other programs, or choose a smaller guide"
        )
    return config


def weight_files(folder: Path) -> list[str]:
    if (folder / WEIGHTS).exists() or not (folder / INDEX).exists():
        return [WEIGHTS]
    with reading(folder / INDEX):
        shards = sorted(set(json.loads((folder / INDEX).read_bytes())["weight_map"].values()))
        if not shards or not all(re.fullmatch(r"[\w.-]+\.safetensors", shard) for shard in shards):
            raise ValueError(shards)
    return shards


def missing_files(folder: Path) -> list[str]:
    return [file for file in (CONFIG, *weight_files(folder), TOKENISER) if not (folder / file).is_file()]


def lacks(name: str, file: str) -> GuideError:
    reason = ", and only safetensors weights are loaded, since other formats can run code" if file == WEIGHTS else ""
    return GuideError(f"{name} can't be a guide: it has no {file}{reason}")


def card_languages(folder: Path) -> list[str]:
    """The codes in the front matter of the model card, if it has any."""
    import yaml

    with suppress(OSError, ValueError, LookupError, TypeError, yaml.YAMLError):
        before, front_matter, _ = re.split(r"(?m)^---\s*$", (folder / CARD).read_text("utf-8-sig"), maxsplit=2)
        if not before.strip():
            languages = yaml.load(front_matter, yaml.BaseLoader)["language"]  # only strings: Norwegian is "no"
            return [each for each in ([languages] if isinstance(languages, str) else languages) if each]
    return []


class Tensor:
    """Rows of a tensor in a memory map, which lasts as long as this does."""

    def __init__(self, stored: NDArray[Any]) -> None:
        self._stored = stored

    def __getitem__(self, rows: ArrayLike | slice) -> Floats:
        stored = self._stored[rows if isinstance(rows, slice) else np.asarray(rows, np.intp)]
        if stored.dtype == np.uint16:  # bfloat16 is the upper half of float32
            return np.asarray(np.left_shift(stored, 16, dtype=np.uint32)).view(np.float32)
        return np.array(stored, np.float32)


class Checkpoint:
    def __init__(self, folder: Path, name: str) -> None:
        if not (folder / CONFIG).is_file():
            raise lacks(name, CONFIG)
        self.folder, self.name, self.config = folder, name, runnable_config(folder, name)
        if missing := missing_files(folder):
            raise lacks(name, missing[0])
        self.files = [folder / file for file in weight_files(folder)]
        self._places: dict[str, tuple[Path, int, dict[str, Any]]] = {}
        for path in self.files:
            # The library checks the header against the file, but can't give NumPy bfloat16, or a map of one tensor.
            with reading(path), path.open("rb") as file, safe_open(path, "numpy"):
                header = json.loads(file.read(int.from_bytes(file.read(8), "little")))
                self._places |= {key: (path, file.tell(), entry) for key, entry in header.items()}

    def tensor(self, key: str, *shape: int) -> Tensor:
        if key not in self._places or tuple(self._places[key][2]["shape"]) != shape:
            raise GuideError(f"the weights of {self.name} don't fit its {CONFIG}: they lack a {key} of shape {shape}")
        path, start, entry = self._places[key]
        if entry["dtype"] not in STORED_TYPES:
            raise GuideError(f"{self.name} has weights of type {entry['dtype']}, and a guide's must be 16 or 32 bits")
        stored = np.memmap(path, STORED_TYPES[entry["dtype"]], "r", start + entry["data_offsets"][0], shape)
        return Tensor(np.asarray(stored))

    def embedding(self) -> Tensor:
        return self.tensor("model.embed_tokens.weight", self.config.vocabulary_size, self.config.width)

    def head(self) -> Tensor:
        return self.tensor("lm_head.weight", self.config.vocabulary_size, self.config.width)

    @contextmanager
    def computing(self) -> Iterator[None]:
        """Explains weights that turn out not to be numbers."""
        try:
            with np.errstate(over="raise", invalid="raise"):
                yield
        except FloatingPointError as error:
            raise GuideError(f"{self.name} is damaged: some of its weights are not numbers") from error


def _damaged(path: Path) -> GuideError:
    # In the hub's cache the path is a link, and it is the file behind it that must go.
    return GuideError(f"the guide's {path.name} is damaged: delete {path.resolve()}, and download it again")
