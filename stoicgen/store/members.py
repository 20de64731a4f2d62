"""Loading the members that will work together."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, Generic

import numpy as np
from numpy.typing import NDArray

from stoicgen.errors import ModelsError, UsageError
from stoicgen.store.folder import Arrays, Folder
from stoicgen.store.manifest import MemberRecord, Spec

MOST_MEMBERS = 16  # of a big grid, only those with the most weight in the mixture take part by default


@dataclass(frozen=True)
class Member(Generic[Spec]):
    name: str
    spec: Spec
    weights: Arrays


def load_members(folder: Folder[Any], names: Sequence[str] | None) -> tuple[list[Member[Any]], NDArray[np.float32]]:
    """The named members, or else the folder's active ones; and each one's share of their mixture."""
    chosen = [(record, folder.read_weights(record)) for record in _choose(folder, names)]
    # One NaN would spread to every probability of the mixture.
    sound = [(record, weights) for record, weights in chosen if all(map(_is_finite, weights.values()))]
    if not sound:
        raise ModelsError(f"{folder.path} has only members with broken weights; train into another folder")
    shares = np.array([record.mixture_weight + 1e-9 for record, _ in sound], np.float32)
    return [Member(record.name, record.spec, weights) for record, weights in sound], shares / shares.sum()


def default_members(folder: Folder[Any]) -> list[MemberRecord[Any]]:
    return sorted(folder.manifest.active_members, key=lambda member: -member.mixture_weight)[:MOST_MEMBERS]


def _is_finite(array: NDArray[Any]) -> bool:
    """By the exponent's bits, which is many times faster than NumPy's test of float16."""
    return array.dtype == np.int8 or bool((array.view(np.uint16) & 0x7FFF).max() < 0x7C00)


def _choose(folder: Folder[Any], names: Sequence[str] | None) -> list[MemberRecord[Any]]:
    usable = {member.name: member for member in folder.manifest.usable_members}
    if not usable:
        raise ModelsError(f"{folder.path} has no trained member yet; let its training go on, or run it again")
    names = [names] if isinstance(names, str) else names
    for name in names or ():
        if name not in usable:
            raise UsageError(f'there is no trained member "{name}"; expected some of {", ".join(usable)}')
    wanted = names or [member.name for member in default_members(folder)]
    return [member for name, member in usable.items() if name in wanted]
