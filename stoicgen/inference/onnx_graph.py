"""Writing an ONNX graph. The `onnx` package would do it, but importing it takes longer than our first sentence."""

from collections.abc import Sequence
from itertools import count
from typing import Any

import numpy as np
from numpy.typing import DTypeLike, NDArray

ELEMENT_TYPES = {"float32": 1, "uint8": 2, "int8": 3, "uint16": 4, "int32": 6, "int64": 7, "float16": 10, "uint32": 12}
OPSET, IR_VERSION = 18, 8
ATTRIBUTE_FIELDS = {int: (3, 2), str: (4, 3), list: (8, 7)}  # the field for the value, and the code of its type
Attribute = int | str | list[int]
Shape = Sequence[int | str]  # a string names a size that varies


class Graph:
    """Values are named by strings; an array stands for a constant. Field numbers are those of onnx.proto."""

    def __init__(self, portable: bool = False) -> None:
        """A portable graph holds all of its weights, and has standard operators only."""
        self.portable = portable
        self.tables: dict[str, NDArray[Any]] = {}  # to be fed as inputs
        self._pieces: list[bytes | memoryview] = [_message({2: "graph"})]  # weights are not copied until the end
        self._names = (f"v{number}" for number in count())
        self._opsets = {"": OPSET}

    def input(self, name: str, dtype: DTypeLike, shape: Shape | None = None) -> str:
        self._declare(11, name, dtype, shape)
        return name

    def output(self, value: str, dtype: DTypeLike = np.float32, shape: Shape | None = None) -> None:
        self._declare(12, value, dtype, shape)

    def rename(self, value: str, name: str) -> str:
        self._pieces.append(_message({1: _message({1: value, 2: name, 4: "Identity"})}))
        return name

    def table(self, array: NDArray[Any]) -> str:
        """A constant whose rows are only looked up. As an input, it is read where it lies, and never copied."""
        if self.portable:
            return self._constant(array)
        name = next(self._names)
        self.tables[name] = np.ascontiguousarray(array)
        return self.input(name, array.dtype, array.shape)

    def op(self, kind: str, *inputs: str | NDArray[Any], **attributes: Attribute) -> str:
        return self.node(kind, inputs, 1, attributes)[0]

    def split(self, value: str, parts: int) -> list[str]:
        return self.node("Split", (value,), parts, {"axis": 1, "num_outputs": parts})

    def serialise(self) -> bytes:
        opsets = [_message({1: domain, 2: version}) for domain, version in self._opsets.items()]
        head = _message({1: IR_VERSION, 8: opsets}) + _field_start(7, sum(map(len, self._pieces)))
        return b"".join([head, *self._pieces])

    def node(
        self, kind: str, inputs: tuple[str | NDArray[Any], ...], outputs: int, attributes: dict[str, Attribute]
    ) -> list[str]:
        domain, _, operator = kind.rpartition(".")
        self._opsets.setdefault(domain, 1)
        sources = [each if isinstance(each, str) else self._constant(each) for each in inputs]
        results = [next(self._names) for _ in range(outputs)]
        settings = [_attribute(name, value) for name, value in attributes.items()]
        self._pieces.append(_message({1: _message({1: sources, 2: results, 4: operator, 5: settings, 7: domain})}))
        return results

    def _constant(self, array: NDArray[Any]) -> str:
        name = next(self._names)
        tensor = _message({1: list(array.shape), 2: ELEMENT_TYPES[array.dtype.name], 8: name})
        tensor += _field_start(9, array.nbytes)
        self._pieces += [_field_start(5, len(tensor) + array.nbytes), tensor, array.ravel().view(np.uint8).data]
        return name

    def _declare(self, field: int, name: str, dtype: DTypeLike, shape: Shape | None) -> None:
        tensor_type: dict[int, Any] = {1: ELEMENT_TYPES[np.dtype(dtype).name]}
        if shape is not None:
            tensor_type[2] = _message({1: [_message({1 if isinstance(size, int) else 2: size}) for size in shape]})
        self._pieces.append(_message({field: _message({1: name, 2: _message({1: _message(tensor_type)})})}))


def _attribute(name: str, value: Attribute) -> bytes:
    field, code = ATTRIBUTE_FIELDS[type(value)]
    return _message({1: name, field: value, 20: code})


def _message(fields: dict[int, Any]) -> bytes:
    """Protocol Buffers' wire form of whole numbers, strings, bytes and lists of them."""
    parts = []
    for number, values in fields.items():
        for value in values if isinstance(values, list) else [values]:
            if isinstance(value, int):
                parts += [_varint(number << 3), _varint(value)]
            else:
                data = value.encode() if isinstance(value, str) else value
                parts += [_field_start(number, len(data)), data]
    return b"".join(parts)


def _field_start(number: int, length: int) -> bytes:
    return _varint(number << 3 | 2) + _varint(length)


def _varint(number: int) -> bytes:
    return bytes([number]) if number < 128 else bytes([number & 127 | 128]) + _varint(number >> 7)
