"""What a client may ask for. The bounds limit each request's work."""

from typing import Annotated, Self

from pydantic import BaseModel, ConfigDict, Field, model_validator

from stoicgen.generation.settings import Effort, Settings

MOST_CHARACTERS = 20_000
Text = Annotated[str, Field(max_length=MOST_CHARACTERS)]


class _Request(BaseModel):
    model_config = ConfigDict(extra="forbid", allow_inf_nan=False)


class GenerateRequest(_Request):
    seed: Text = ""
    sentences: int = Field(5, ge=1, le=50)
    written: list[Text] = Field([], max_length=500)
    random_seed: int | None = Field(None, ge=0, lt=2**53)
    voice: str | None = None
    effort: Effort = "normal"
    temperature: float = Field(1, ge=0, le=10)

    @model_validator(mode="after")
    def _is_short(self) -> Self:
        if sum(map(len, self.written)) > MOST_CHARACTERS:
            raise ValueError(f"the text is over {MOST_CHARACTERS:,} characters; copy it, and start a new one")
        return self

    @property
    def settings(self) -> Settings:
        return Settings(effort=self.effort, temperature=self.temperature, voice=self.voice)


class ScoreRequest(_Request):
    text: Text


class TranslateRequest(_Request):
    text: str = Field(max_length=5_000)
    beam: int | None = Field(None, ge=1, le=16)
