"""The manifest: all that a models folder knows, apart from its arrays."""

import math
from abc import abstractmethod
from typing import Annotated, Any, Generic, Literal, TypeVar

from pydantic import Field

from stoicgen.store.specs import Budget, CharacterSpec, NetworkSpec, Record, Shapes, Tokens, TranslatorSpec
from stoicgen.text.kinds import Kind
from stoicgen.text.survey import Habits

FORMAT = 2
CONSENSUS = "consensus"  # the contestant that all members make together; no member may have its name
# Names become file names, and files that a manifest lists may be deleted: so none may lead out of the folder.
MEMBER_NAME = r"^\w[\w.+-]{0,119}$"
FileName = Annotated[str, Field(pattern=r"^\w+\.\w+$")]
Spec = TypeVar("Spec", bound=NetworkSpec)
TaskName = Literal["characters", "translation"]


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


class Standing(Record):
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
    standing: Standing
    status: Literal["unfinished", "finished", "converged", "stopped", "diverged", "crashed"] = "unfinished"
    problem: str | None = None
    bits: float | None = None  # a symbol, of its stored weights, on the validation data
    bits_by_work: dict[str, float] = Field(default_factory=dict)
    mixture_weight: float = Field(default=0, ge=0)

    @property
    def is_usable(self) -> bool:
        return self.bits is not None and self.status not in ("diverged", "crashed")


class Manifest(Record, Generic[Spec]):
    format: int = FORMAT
    task: TaskName
    token: Annotated[str, Field(pattern=r"^[0-9a-f]{6}$")]  # in each file's name, so that two runs' files never clash
    corpus: str
    corpus_checksum: str
    origin: str | None = None  # the token of the run that this one fine-tunes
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
    def team(self) -> list[MemberRecord[Spec]]:
        """The members that make the mixture."""
        return [member for member in self.usable_members if member.status != "stopped"] or self.usable_members

    @abstractmethod
    def shapes(self, spec: Spec) -> Shapes:
        """Of each weight of a member with these settings."""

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
    habits: Habits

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

    def shapes(self, spec: TranslatorSpec) -> Shapes:
        return spec.shapes(self.source_vocabulary, self.target_vocabulary)
