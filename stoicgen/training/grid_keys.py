"""The keys that a grid may have, and messages that name a mistake by its key."""

import difflib
import re
import unicodedata
from typing import Any

from pydantic import BaseModel, Field, ValidationError

from stoicgen import limits
from stoicgen.errors import GridError
from stoicgen.store.manifest import MEMBER_NAME
from stoicgen.store.specs import CharacterSpec, Record, TranslatorSpec

DEFAULT_BEAM = 5
CHOSEN_WORDS = ("cell", "contexts", "optimiser", "schedule", "precision")  # "LSTM" is "lstm"
KEY_ALIASES = {"optimizer": "optimiser"}


class Top(Record):
    minutes: float | None = Field(None, gt=0)
    epochs: float | None = Field(None, gt=0)
    defaults: dict[str, Any] | None = None
    members: list[dict[str, Any]] | None = Field(None, min_length=1)


class TranslationTop(Top):
    tokens: dict[str, Any] | None = None
    beam: int = Field(DEFAULT_BEAM, ge=1, le=limits.BEAM)


class _Entry(Record):
    name: str | None = Field(None, pattern=MEMBER_NAME, max_length=60, coerce_numbers_to_str=True)
    optional: bool = False


class CharacterEntry(_Entry, CharacterSpec): ...


class TranslatorEntry(_Entry, TranslatorSpec): ...


_OTHER_TASK: dict[type[BaseModel], tuple[type[BaseModel], str]] = {
    Top: (TranslationTop, "translators"),
    CharacterEntry: (TranslatorEntry, "translators"),
    TranslatorEntry: (CharacterEntry, "character models"),
}


def checked_choices(model: type[BaseModel], entry: dict[str, Any], source: str, prefix: str) -> dict[str, list[Any]]:
    """Each key's checked values."""
    choices = {}
    for written, value in entry.items():
        key = KEY_ALIASES.get(written, written)
        values = value if isinstance(value, list) else [value]
        if not values:
            raise GridError(f"{source}: {prefix}{key} is an empty list; give at least one value")
        if key == "works" and value is not None and not any(isinstance(each, list) for each in values):
            values = [values]  # a plain list is one choice of works; a list of lists multiplies
        if key in ("name", "works"):  # an accent may have been saved apart from its letter
            values = _composed(values)
        if key in CHOSEN_WORDS:
            values = [each.lower() if isinstance(each, str) else each for each in values]
        choices[key] = [checked(model, {key: each}, source, prefix)[key] for each in values]
    return choices


def _composed(value: Any) -> Any:
    if isinstance(value, list):
        return list(map(_composed, value))
    return unicodedata.normalize("NFC", value) if isinstance(value, str) else value


def checked(model: type[BaseModel], fields: dict[str, Any], source: str, prefix: str) -> dict[str, Any]:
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
