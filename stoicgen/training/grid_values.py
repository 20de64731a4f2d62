"""A grid's values as plain Python ones, from YAML or from a caller, and no more of them than a grid could need."""

import os
from collections.abc import Mapping
from itertools import count
from typing import Any

import numpy as np
import yaml

from stoicgen.errors import GridError
from stoicgen.text.decoding import decode

MOST_VALUES = 200_000  # with YAML's aliases written out, by which a few lines can stand for billions


def load_yaml(data: bytes, source: str) -> Any:
    try:
        return yaml.load(decode(data, source).replace("\xa0", " "), _Loader)
    except yaml.MarkedYAMLError as error:
        line = f"line {error.problem_mark.line + 1}: " if error.problem_mark else ""
        raise GridError(f"{source}: {line}{error.problem}") from None
    except (yaml.YAMLError, RecursionError, ValueError) as error:
        raise GridError(f"{source}: not YAML ({error})") from None


def plain(fields: Any, source: str) -> Any:
    """NumPy's numbers and arrays, tuples, ranges and paths become what YAML would have given."""
    counter = count()

    def convert(value: Any, depth: int) -> Any:
        if next(counter) > MOST_VALUES or depth > 20:
            raise GridError(f"{source}: written out, it has over {MOST_VALUES:,} values; a grid needs far fewer")
        if isinstance(value, np.ndarray | np.generic):
            value = value.tolist()
        if isinstance(value, Mapping):
            return {key: convert(each, depth + 1) for key, each in value.items()}
        if isinstance(value, list | tuple | range):
            return [convert(each, depth + 1) for each in value]
        return os.fspath(value) if isinstance(value, os.PathLike) else value

    return convert(fields, 0)


class _Loader(yaml.SafeLoader):
    def construct_mapping(self, node: yaml.MappingNode, deep: bool = False) -> dict[Any, Any]:
        """As the safe loader's, but a repeated key is an error rather than a silent loss."""
        seen = set()
        for key, _ in node.value:
            if isinstance(key, yaml.ScalarNode):
                if key.value in seen:
                    raise yaml.MarkedYAMLError(problem=f'"{key.value}" is given twice', problem_mark=key.start_mark)
                seen.add(key.value)
        return super().construct_mapping(node, deep)
