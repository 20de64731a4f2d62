"""Writing a file that the user names, where a slip of the hand must not destroy anything."""

import re
from collections.abc import Iterable
from os import PathLike
from pathlib import Path

from stoicgen.atomic import write_atomically
from stoicgen.errors import UsageError

MODELS_FILE = re.compile(r"manifest(\.next)?\.json|\.lock|[0-9a-f]{6}-.+\.(safetensors|checkpoint|npy|json|vocabulary)")
HEAD = 4096  # bytes that tell a file's type
# For each type that can be told by its start: that start, and the endings of its files' names.
TYPES = {
    "a web page": (rb"(?i)\s*<(!doctype html|html)", (".html", ".htm")),
    "JSON": (rb'\s*(\{\s*["}]|\[\s*[\[{"\]])', (".json",)),
    "binary data": (rb"(?s).*[\x00-\x08]", (".onnx",)),
}


def write_output(path: str | PathLike[str], data: bytes | str, inputs: Iterable[str | PathLike[str]] = ()) -> None:
    """Write the file whole or not at all; text in UTF-8. `inputs` are the files and folders that the work has read."""
    data = data.encode() if isinstance(data, str) else data
    named = Path(path)
    try:
        if named.is_char_device() or named.is_fifo():  # such as /dev/stdout, which a rename would remove
            named.write_bytes(data)
            return
        file = named.resolve()
        if problem := _objection(file, data, map(Path, inputs)):
            raise UsageError(f"{path} {problem}; choose another name")
        write_atomically(file, data)
    except (FileNotFoundError, NotADirectoryError, PermissionError) as error:
        raise UsageError(f"can't write {path}: {error.strerror}; choose another place") from error


def _objection(file: Path, data: bytes, inputs: Iterable[Path]) -> str | None:
    if file.is_dir():
        return "is a folder"
    if MODELS_FILE.fullmatch(file.name.lower()) and _holds_models(file.parent):
        return "belongs to a models folder"
    if not file.exists():
        return None
    for each in filter(Path.exists, inputs):
        if file.samefile(each) or (file.is_relative_to(each.resolve()) and not _holds_models(each)):
            return "is an input, and would be lost"
    with file.open("rb") as stream:
        head = stream.read(HEAD)
    wanted = _type(data[:HEAD])
    if head and _type(head) != wanted and not (wanted in TYPES and file.suffix.lower() in TYPES[wanted][1]):
        return f"exists and is not {wanted}, so it would be lost"
    return None


def _holds_models(folder: Path) -> bool:
    return (folder / "manifest.json").exists()


def _type(head: bytes) -> str:
    return next((name for name, (start, _) in TYPES.items() if re.match(start, head)), "plain text")
