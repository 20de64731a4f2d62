"""A grid: the members to train, and the budget for them."""

import math
import re
from collections import Counter
from dataclasses import dataclass, field, replace
from itertools import product
from os import PathLike
from pathlib import Path
from typing import Any, Self

from stoicgen import bundled, limits
from stoicgen.errors import GridError
from stoicgen.store.manifest import CONSENSUS, TaskName
from stoicgen.store.specs import Budget, NetworkSpec, Tokens
from stoicgen.training.grid_keys import (
    DEFAULT_BEAM,
    CharacterEntry,
    Top,
    TranslationTop,
    TranslatorEntry,
    checked,
    checked_choices,
)
from stoicgen.training.grid_values import load_yaml, plain

DEFAULT_BUDGET = Budget(amount=5, unit="minutes")


@dataclass(frozen=True)
class GridMember:
    name: str
    settings: dict[str, Any]  # only those that the grid gives; the trainer fits the rest to the corpus
    key: str  # where the grid describes it, for messages
    optional: bool = False  # may be left out on a short budget
    is_named: bool = True  # by the grid, rather than after its settings


@dataclass(frozen=True)
class Grid:
    members: tuple[GridMember, ...]
    budget: Budget = DEFAULT_BUDGET
    source: str = "grid"
    task: TaskName = "characters"
    tokens: Tokens = field(default_factory=Tokens)
    beam: int = DEFAULT_BEAM

    @classmethod
    def read(cls, path: str | PathLike[str] = "default", task: TaskName = "characters") -> Self:
        """Read a YAML file, or one of the task's built-in grids."""
        built_in = {file.stem: file for file in (bundled.GRIDS / task).glob("*.yaml")}
        file = built_in.get(path, Path(path)) if isinstance(path, str) else Path(path)
        try:
            fields = load_yaml(file.read_bytes(), str(path))
        except OSError as error:
            known = ", ".join(sorted(built_in))
            raise GridError(f"{path}: {error.strerror}; name a YAML file, or one of {known}") from None
        return cls.from_dict(fields, str(path), task)

    @classmethod
    def from_dict(cls, fields: Any, source: str = "grid", task: TaskName = "characters") -> Self:
        """From what a grid file would hold."""
        if not isinstance(fields, dict):
            raise GridError(f"{source}: expected keys such as minutes, defaults and members")
        fields = plain(fields, source)
        is_translation = task == "translation"
        top = TranslationTop(**checked(TranslationTop if is_translation else Top, fields, source, ""))
        model = TranslatorEntry if is_translation else CharacterEntry
        if top.minutes and top.epochs:
            raise GridError(f"{source}: it has both minutes and epochs; keep one")
        defaults = checked_choices(model, top.defaults or {}, source, "defaults.")
        entries = {
            f"members[{index}]": defaults | checked_choices(model, entry, source, f"members[{index}].")
            for index, entry in enumerate(top.members or [{}])
        }
        total = sum(math.prod(map(len, choices.values())) for choices in entries.values())
        if total > limits.MEMBERS:
            raise GridError(f"{source}: its lists multiply out to {total:,} members; the limit is {limits.MEMBERS:,}")
        members = [member for key, choices in entries.items() for member in _multiply_out(choices, key)]
        budget = choose_budget(top.minutes, top.epochs) or DEFAULT_BUDGET
        tokens = Tokens(**checked(Tokens, top.tokens or {}, source, "tokens."))
        return cls(_with_distinct_names(members, source), budget, source, task, tokens, top.beam)

    def with_vectors(self, path: str | PathLike[str]) -> Self:
        """With this file of word vectors for each member that names one; or, if none does, for all."""
        chosen = [member for member in self.members if member.settings.get("vectors")] or self.members
        members = (
            replace(member, settings=member.settings | {"vectors": str(path)}) if member in chosen else member
            for member in self.members
        )
        return replace(self, members=tuple(members))


def choose_budget(minutes: float | None, epochs: float | None) -> Budget | None:
    if minutes is not None and epochs is not None:
        raise GridError("the budget is given in both minutes and epochs; keep one")
    amount = epochs if minutes is None else minutes
    if amount is not None and not 0 < amount < math.inf:
        raise GridError(f"the budget is {amount:g}; expected a number above 0")
    return None if amount is None else Budget(amount=amount, unit="epochs" if minutes is None else "minutes")


def _multiply_out(choices: dict[str, list[Any]], key: str) -> list[GridMember]:
    varied = [name for name, values in choices.items() if len(values) > 1 and name not in ("name", "optional")]
    members = []
    for values in product(*choices.values()):
        settings = dict(zip(choices, values, strict=True))
        name, optional = settings.pop("name", None), settings.pop("optional", False)
        labelled = varied if name else ["cell", *(each for each in varied if each != "cell")]
        labels = [_label(each, settings.get(each, NetworkSpec().cell)) for each in labelled]
        whole = re.sub(r"[^\w.+-]+", "_", "-".join(filter(None, [name, *labels])))
        members.append(GridMember(whole[:100], settings, key, optional, is_named=bool(name)))
    return members


def _label(key: str, value: Any) -> str:
    if isinstance(value, list):
        return "+".join(value)
    if key == "vectors" and value:
        return Path(value).stem
    return value if isinstance(value, str) else f"{key}{value}"


def _with_distinct_names(members: list[GridMember], source: str) -> tuple[GridMember, ...]:
    seen: Counter[str] = Counter()
    distinct = []
    for member in members:
        if member.name == CONSENSUS:
            raise GridError(f'{source}: {member.key}.name is "{CONSENSUS}", which is reserved; choose another')
        name = member.name
        while name.lower() in seen:  # some file systems ignore case
            seen[member.name.lower()] += 1
            name = f"{member.name}-{seen[member.name.lower()]}"
        seen[name.lower()] += 1
        distinct.append(replace(member, name=name))
    return tuple(distinct)
