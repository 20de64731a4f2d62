"""The manifest: all that a models folder knows, apart from its arrays."""

from typing import Annotated, Any, Literal

from pydantic import Field

from stoicgen.store.specs import Budget, MemberSpec, Record
from stoicgen.text.kinds import Kind
from stoicgen.text.survey import Habits

FORMAT = 1
CONSENSUS = "consensus"  # the contestant that all members make together; no member may have its name
# Names become file names, and files that a manifest lists may be deleted: so none may lead out of the folder.
MEMBER_NAME = r"^\w[\w.+-]{0,119}$"


class WorkRecord(Record):
    name: str
    characters: int
    voice: str | None


class Point(Record):
    """One validation in a member's history."""

    step: int
    seconds: float
    characters: int
    training_bits: float
    validation_bits: float


class Standing(Record):
    """How far a member's training has come."""

    budget: Budget
    progress: float = 0  # along its learning-rate schedule, from 0 to 1
    seconds: float = 0
    characters: int = 0
    history: list[Point] = Field(default_factory=list)


class MemberRecord(Record):
    name: Annotated[str, Field(pattern=MEMBER_NAME)]
    requested: dict[str, Any]  # the settings that the grid gave, which identify the member
    spec: MemberSpec
    standing: Standing
    status: Literal["unfinished", "finished", "converged", "diverged", "crashed"] = "unfinished"
    problem: str | None = None
    bits_per_char: float | None = None  # of its stored weights, on the validation text
    bits_by_work: dict[str, float] = Field(default_factory=dict)
    mixture_weight: float = Field(default=0, ge=0)

    @property
    def is_usable(self) -> bool:
        return self.bits_per_char is not None and self.status not in ("diverged", "crashed")


class Manifest(Record):
    format: int = FORMAT
    task: Literal["characters"] = "characters"
    token: Annotated[str, Field(pattern=r"^[0-9a-f]{6}$")]  # in each file's name, so that two runs' files never clash
    corpus: str
    corpus_checksum: str
    works: list[WorkRecord]
    kind: Kind
    alphabet: str
    voices: list[str]
    habits: Habits
    origin: str | None  # the token of the run that this one fine-tunes
    checksums: dict[str, int] = Field(default_factory=dict)  # CRC-32 of the files that never change
    bits_per_char: float | None = None  # of the mixture, on the validation text
    members: list[MemberRecord] = Field(default_factory=list)

    @property
    def usable_members(self) -> list[MemberRecord]:
        return [member for member in self.members if member.is_usable]
