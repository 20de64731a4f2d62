"""What a client may ask for. The bounds limit each request's work, and no field names a file or a model."""

import re
from collections.abc import Mapping
from dataclasses import fields
from typing import Annotated, Any, Self

from pydantic import BaseModel, ConfigDict, Field, model_validator

from stoicgen.generation.settings import Effort, Settings

MOST_CHARACTERS = 20_000
MOST_SENTENCES = 50
MOST_WRITTEN = 5_000
Text = Annotated[str, Field(max_length=MOST_CHARACTERS)]
Phrase = Annotated[str, Field(max_length=200)]

# By pydantic's type of error.
PROBLEMS = {
    "missing": "{name} is missing",
    "extra_forbidden": "{name} is not a known field; /openapi.json lists them",
    "string_too_long": "{name} has {size:,} characters, and the most is {max_length:,}; send less at a time",
    "too_long": "{name} has {size:,} entries, and the most is {max_length:,}",
    "greater_than_equal": "{name} is {input}; expected {ge:g} or more",
    "less_than_equal": "{name} is {input}; expected {le:g} or less",
    "less_than": "{name} is {input}; expected less than {lt}",
    "literal_error": "{name} is not one of {expected}",
    "value_error": "{error}",
    "json_invalid": "the request is not valid JSON",
    "model_attributes_type": "the request is not a JSON object, sent with Content-Type: application/json",
    "string_unicode": "{name} has a broken character",
}
TYPES = {"int": "a whole number", "float": "a number", "finite": "a number", "bool": "true or false", "list": "a list"}


def problem(error: Mapping[str, Any]) -> str:
    """One of pydantic's errors, in plain words."""
    name, given = ".".join(map(str, error["loc"][1:])) or "the request", error.get("input")
    wrong_type = f"{{name}} must be {TYPES.get(error['type'].partition('_')[0], 'text')}"
    size = len(given) if isinstance(given, str | list) else 0
    return PROBLEMS.get(error["type"], wrong_type).format(name=name, input=given, size=size, **error.get("ctx", {}))


class _Request(BaseModel):
    model_config = ConfigDict(extra="forbid", allow_inf_nan=False)


class GenerateRequest(_Request):
    seed: Text = ""
    sentences: int = Field(5, ge=1, le=MOST_SENTENCES)
    written: list[Text] = Field([], max_length=MOST_WRITTEN)
    random_seed: int | None = Field(None, ge=0, lt=2**53)
    voice: str | None = None
    effort: Effort = "normal"
    temperature: float = Field(1, ge=0, le=10)
    include: list[Phrase] = Field([], max_length=20)
    exclude: list[Phrase] = Field([], max_length=1_000)
    min_words: int | None = None
    max_words: int | None = None
    min_chars: int | None = None
    max_chars: int | None = None
    ends_with: Phrase | None = None
    separate: bool = False
    invent: bool = False
    guide: bool = False
    topic: Text | None = None

    @model_validator(mode="after")
    def _is_short(self) -> Self:
        if sum(map(len, self.written)) > MOST_CHARACTERS:
            raise ValueError(f"written is over {MOST_CHARACTERS:,} characters; send only its last rounds")
        return self

    @property
    def settings(self) -> Settings:
        return Settings(**self.model_dump(include={field.name for field in fields(Settings)}))


class _TextRequest(_Request):
    text: Text

    @property
    def lines(self) -> list[str]:
        return re.split(r"\r\n?|\n", self.text)


class ScoreRequest(_TextRequest):
    guide: bool = False


class InspectRequest(_TextRequest):
    voice: str | None = None


class TranslateRequest(_TextRequest):
    beam: int | None = Field(None, ge=1, le=16)
    unwrap: bool = False
