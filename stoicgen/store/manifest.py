"""The manifest: all that a models folder knows, apart from its arrays."""

import math
from abc import abstractmethod
from typing import Annotated, Any, Generic, Literal, TypeVar

from pydantic import Field

from stoicgen.store.specs import (
    ARCHITECTURE,
    Budget,
    CharacterSpec,
    NetworkSpec,
    Record,
    Shapes,
    Tokens,
    TranslatorSpec,
)
from stoicgen.text.corpus_statistics import StyleStatistics
from stoicgen.text.kinds import Kind

FORMAT = 2
CONSENSUS = "consensus"  # the contestant that all members make together; no member may have its name
# Names become file names, and files that a manifest lists may be deleted: so none may lead out of the folder.
MEMBER_NAME = r"^\w[\w.+-]{0,119}$"
FileName = Annotated[str, Field(pattern=r"^\w+\.\w+$")]
Spec = TypeVar("Spec", bound=NetworkSpec)
TaskName = Literal["characters", "translation"]
Start = Literal["default", "scratch", "bundled", "folder"]
Status = Literal["unfinished", "finished", "converged", "stopped", "diverged", "crashed"]


class WorkRecord(Record):
    name: str
    characters: int
    voice: str | None


class Point(Record):
    """One validation in a member's history."""

    step: int
    seconds: float
    symbols: int
    training_bits: float
    validation_bits: float
    sample: str | None = None  # what the member wrote at this point, if it had improved


class TrainingState(Record):
    """How far a member's training has come."""

    budget: Budget
    progress: float = 0  # along its learning-rate schedule, from 0 to 1
    seconds: float = 0
    symbols: int = 0  # characters, or target tokens, that it has learned from
    history: list[Point] = Field(default_factory=list)


class MemberRecord(Record, Generic[Spec]):
    name: Annotated[str, Field(pattern=MEMBER_NAME)]
    requested: dict[str, Any]  # the settings that the grid gave, which identify the member
    spec: Spec
    standing: TrainingState
    status: Status = "unfinished"
    problem: str | None = None
    bits: float | None = None  # a symbol, of its stored weights, on the validation data
    bits_by_work: dict[str, float] = Field(default_factory=dict)
    mixture_weight: float = Field(default=0, ge=0)

    @property
    def is_usable(self) -> bool:
        """Its best weights outlive whatever happens next, unless it diverged before it had learned anything."""
        return self.bits is not None and (self.status != "diverged" or self.mixture_weight > 0)

    @property
    def is_active(self) -> bool:
        """It has a part in the mixture."""
        return self.is_usable and (self.status not in ("stopped", "crashed") or self.mixture_weight > 0)


class Manifest(Record, Generic[Spec]):
    format: int = FORMAT
    task: TaskName
    token: Annotated[str, Field(pattern=r"^[0-9a-f]{6}$")]  # the run id, in each file's name
    corpus: str
    corpus_checksum: str
    origin: str | None = None  # the run id of the base model, which this run fine-tunes
    checksums: dict[FileName, int] = Field(default_factory=dict)  # CRC-32 of the files that never change
    bits: float | None = None  # a symbol, of the mixture, on the validation data
    members: list[MemberRecord[Spec]] = Field(default_factory=list)

    @property
    def usable_members(self) -> list[MemberRecord[Spec]]:
        return [member for member in self.members if member.is_usable]

    @property
    def best_first(self) -> list[MemberRecord[Spec]]:
        return sorted(self.usable_members, key=lambda member: member.bits or 0)

    @property
    def active_members(self) -> list[MemberRecord[Spec]]:
        """The members that make the mixture."""
        return [member for member in self.usable_members if member.is_active] or self.usable_members

    @abstractmethod
    def shapes(self, spec: Spec) -> Shapes:
        """Of each weight of a member with these settings."""

    def fixed_settings(self) -> dict[str, object]:
        """By name, what the weights would silently be misread without."""
        keys = {*ARCHITECTURE, "heads", "attention", "bidirectional", "encoder_layers"}
        return {f"member {member.name}": member.spec.model_dump(include=keys) for member in self.members}

    def parameters(self, spec: Spec) -> int:
        return sum(map(math.prod, self.shapes(spec).values()))

    def table_parameters(self, spec: Spec) -> int:
        """The context table's part of `parameters`."""
        return math.prod(self.shapes(spec).get("contexts", (0,)))


class CharacterManifest(Manifest[CharacterSpec]):
    task: Literal["characters"] = "characters"
    works: list[WorkRecord]
    kind: Kind
    alphabet: str
    voices: list[str]
    habits: StyleStatistics
    start: Start | None = None  # as it was asked for; format 1 lacks it

    def fixed_settings(self) -> dict[str, object]:
        return super().fixed_settings() | {"alphabet": self.alphabet, "voices": self.voices, "kind": self.kind}

    def shapes(self, spec: CharacterSpec) -> Shapes:
        return spec.shapes(len(self.alphabet), len(self.voices))


class TranslationManifest(Manifest[TranslatorSpec]):
    task: Literal["translation"] = "translation"
    tokens: Tokens
    source_vocabulary: int
    target_vocabulary: int
    training_pairs: int
    validation_pairs: int
    longest_source: int  # in tokens; a longer sentence is translated in parts
    length_ratio: float  # of target tokens to source tokens
    abbreviations: tuple[str, ...]  # of the source language
    beam: int  # by default
    examples: list[str]
    bleu: dict[str, float] = Field(default_factory=dict)  # of members and the consensus, on validation pairs

    def fixed_settings(self) -> dict[str, object]:
        return super().fixed_settings() | {"tokens": (self.tokens.unit, self.tokens.fold)}

    def shapes(self, spec: TranslatorSpec) -> Shapes:
        return spec.shapes(self.source_vocabulary, self.target_vocabulary)
