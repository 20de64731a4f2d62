"""A grid: the members to train, and the budget for them."""

import difflib
import math
import re
from collections import Counter
from dataclasses import dataclass, field, replace
from itertools import product
from os import PathLike
from pathlib import Path
from typing import Any, Self

import yaml
from pydantic import BaseModel, Field, ValidationError

from stoicgen import bundled, limits
from stoicgen.errors import GridError
from stoicgen.store.manifest import CONSENSUS, MEMBER_NAME, TaskName
from stoicgen.store.specs import Budget, CharacterSpec, NetworkSpec, Record, Tokens, TranslatorSpec
from stoicgen.text.decoding import decode

DEFAULT_BUDGET = Budget(amount=5, unit="minutes")
DEFAULT_BEAM = 5
CHOSEN_WORDS = ("cell", "contexts", "optimiser", "schedule", "precision")  # "LSTM" is "lstm"
KEY_ALIASES = {"optimizer": "optimiser"}


class _Top(Record):
    minutes: float | None = Field(None, gt=0)
    epochs: float | None = Field(None, gt=0)
    defaults: dict[str, Any] | None = None
    members: list[dict[str, Any]] | None = Field(None, min_length=1)


class _TranslationTop(_Top):
    tokens: dict[str, Any] | None = None
    beam: int = Field(DEFAULT_BEAM, ge=1, le=limits.BEAM)


class _Entry(Record):
    name: str | None = Field(None, pattern=MEMBER_NAME, max_length=60, coerce_numbers_to_str=True)
    optional: bool = False


class _CharacterEntry(_Entry, CharacterSpec): ...


class _TranslatorEntry(_Entry, TranslatorSpec): ...


_OTHER_TASK: dict[type[BaseModel], tuple[type[BaseModel], str]] = {
    _Top: (_TranslationTop, "translators"),
    _CharacterEntry: (_TranslatorEntry, "translators"),
    _TranslatorEntry: (_CharacterEntry, "character models"),
}


@dataclass(frozen=True)
class GridMember:
    name: str
    settings: dict[str, Any]  # only those that the grid gives; the trainer fits the rest to the corpus
    key: str  # where the grid describes it, for messages
    optional: bool = False  # may be left out on a short budget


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
            fields = yaml.load(decode(file.read_bytes(), str(path)).replace("\xa0", " "), _Loader)
        except OSError as error:
            raise GridError(
                f"{path}: {error.strerror}; name a YAML file, or one of {', '.join(sorted(built_in))}"
            ) from None
        except yaml.MarkedYAMLError as error:
            line = f"line {error.problem_mark.line + 1}: " if error.problem_mark else ""
            raise GridError(f"{path}: {line}{error.problem}") from None
        except (yaml.YAMLError, RecursionError) as error:
            raise GridError(f"{path}: not YAML ({error})") from None
        return cls.from_dict(fields, str(path), task)

    @classmethod
    def from_dict(cls, fields: Any, source: str = "grid", task: TaskName = "characters") -> Self:
        """From what a grid file would hold."""
        if not isinstance(fields, dict):
            raise GridError(f"{source}: expected keys such as minutes, defaults and members")
        is_translation = task == "translation"
        top = _TranslationTop(**_checked(_TranslationTop if is_translation else _Top, fields, source, ""))
        model = _TranslatorEntry if is_translation else _CharacterEntry
        if top.minutes and top.epochs:
            raise GridError(f"{source}: it has both minutes and epochs; keep one")
        defaults = _choices(model, top.defaults or {}, source, "defaults.")
        entries = {
            f"members[{index}]": defaults | _choices(model, entry, source, f"members[{index}].")
            for index, entry in enumerate(top.members or [{}])
        }
        total = sum(math.prod(map(len, choices.values())) for choices in entries.values())
        if total > limits.MEMBERS:
            raise GridError(f"{source}: its lists multiply out to {total:,} members; the limit is {limits.MEMBERS:,}")
        members = [member for key, choices in entries.items() for member in _multiply_out(choices, key)]
        budget = choose_budget(top.minutes, top.epochs) or DEFAULT_BUDGET
        tokens = Tokens(**_checked(Tokens, top.tokens or {}, source, "tokens."))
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


def _choices(model: type[BaseModel], entry: dict[str, Any], source: str, prefix: str) -> dict[str, list[Any]]:
    """Each key's checked values."""
    choices = {}
    for written, value in entry.items():
        key = KEY_ALIASES.get(written, written)
        values = value if isinstance(value, list) else [value]
        if not values:
            raise GridError(f"{source}: {prefix}{key} is an empty list; give at least one value")
        if key == "works" and value is not None and not any(isinstance(each, list) for each in values):
            values = [values]  # a plain list is one choice of works; a list of lists multiplies
        if key in CHOSEN_WORDS:
            values = [each.lower() if isinstance(each, str) else each for each in values]
        choices[key] = [_checked(model, {key: each}, source, prefix)[key] for each in values]
    return choices


def _checked(model: type[BaseModel], fields: dict[str, Any], source: str, prefix: str) -> dict[str, Any]:
    try:
        return model.model_validate(fields).model_dump(mode="json", exclude_unset=True)
    except ValidationError as error:
        first = error.errors()[0]
    name, *inner = first["loc"]
    key = f"{prefix}{name}" + "".join(f"[{part}]" for part in inner)
    if first["type"] == "extra_forbidden":
        other, what = _OTHER_TASK.get(model, (model, ""))
        if name in other.model_fields:
            raise GridError(f"{source}: {key} is a setting of {what} alone; leave it out, or train those")
        close = difflib.get_close_matches(str(name), model.model_fields, n=1)
        mend = f'did you mean "{close[0]}"?' if close else f"expected one of {', '.join(model.model_fields)}"
        raise GridError(f"{source}: {key} is not a setting; {mend}")
    expected = {
        "contexts": 'none, or some of 2, 3, 4, 5 and word joined by "+"',
        "name": 'up to 60 letters, digits, "-", "_", "+" and "."',
    }.get(str(name)) or re.sub(r"^Input should be |, unable to parse.*", "", first["msg"]).replace("'", '"')
    given = first["input"]
    shown = (
        f'"{given}"'
        if isinstance(given, str)
        else f"a {type(given).__name__}"
        if isinstance(given, list | dict)
        else given
    )
    raise GridError(f"{source}: {key} is {'empty' if given is None else shown}; expected {expected}")


def _multiply_out(choices: dict[str, list[Any]], key: str) -> list[GridMember]:
    varied = [name for name, values in choices.items() if len(values) > 1 and name not in ("name", "optional")]
    members = []
    for values in product(*choices.values()):
        settings = dict(zip(choices, values, strict=True))
        name, optional = settings.pop("name", None), settings.pop("optional", False)
        labelled = varied if name else ["cell", *(each for each in varied if each != "cell")]
        labels = [_label(each, settings.get(each, NetworkSpec().cell)) for each in labelled]
        whole = re.sub(r"[^\w.+-]+", "_", "-".join(filter(None, [name, *labels])))
        members.append(GridMember(whole[:100], settings, key, optional))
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
        distinct.append(GridMember(name, member.settings, member.key, member.optional))
    return tuple(distinct)
