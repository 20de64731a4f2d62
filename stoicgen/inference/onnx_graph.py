"""Writing an ONNX graph. The `onnx` package would do it, but importing it takes longer than our first sentence."""

from itertools import count
from typing import Any

import numpy as np
from numpy.typing import DTypeLike, NDArray

ELEMENT_TYPES = {"float32": 1, "uint8": 2, "int8": 3, "int32": 6, "int64": 7, "float16": 10}
OPSETS = {"": 18, "com.microsoft": 1}
IR_VERSION = 8
ATTRIBUTE_FIELDS = {int: (3, 2), str: (4, 3), list: (8, 7)}  # the field for the value, and the code of its type
Attribute = int | str | list[int]


class Graph:
    """Values are named by strings; an array stands for a constant. Field numbers are those of onnx.proto."""

    def __init__(self) -> None:
        self._fields = [_message({2: "graph"})]
        self._names = (f"v{number}" for number in count())

    def input(self, name: str, dtype: DTypeLike) -> str:
        self._declare(11, name, dtype)
        return name

    def output(self, value: str) -> None:
        self._declare(12, value, np.float32)

    def op(self, kind: str, *inputs: str | NDArray[Any], **attributes: Attribute) -> str:
        return self.node(kind, inputs, 1, attributes)[0]

    def split(self, value: str, parts: int) -> list[str]:
        return self.node("Split", (value,), parts, {"axis": 1, "num_outputs": parts})

    def serialise(self) -> bytes:
        opsets = [_message({1: domain, 2: version}) for domain, version in OPSETS.items()]
        return _message({1: IR_VERSION, 7: b"".join(self._fields), 8: opsets})

    def node(
        self, kind: str, inputs: tuple[str | NDArray[Any], ...], outputs: int, attributes: dict[str, Attribute]
    ) -> list[str]:
        domain, _, operator = kind.rpartition(".")
        sources = [each if isinstance(each, str) else self._constant(each) for each in inputs]
        results = [next(self._names) for _ in range(outputs)]
        settings = [_attribute(name, value) for name, value in attributes.items()]
        self._fields.append(_message({1: _message({1: sources, 2: results, 4: operator, 5: settings, 7: domain})}))
        return results

    def _constant(self, array: NDArray[Any]) -> str:
        name = next(self._names)
        tensor = _message({1: list(array.shape), 2: ELEMENT_TYPES[array.dtype.name], 8: name, 9: array.tobytes()})
        self._fields.append(_message({5: tensor}))
        return name

    def _declare(self, field: int, name: str, dtype: DTypeLike) -> None:
        tensor_type = _message({1: _message({1: ELEMENT_TYPES[np.dtype(dtype).name]})})
        self._fields.append(_message({field: _message({1: name, 2: tensor_type})}))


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
                parts += [_varint(number << 3 | 2), _varint(len(data)), data]
    return b"".join(parts)


def _varint(number: int) -> bytes:
    return bytes([number]) if number < 128 else bytes([number & 127 | 128]) + _varint(number >> 7)
