"""What a worker is asked to do, and what it reports. Only the parent writes the folder."""

from dataclasses import dataclass

from stoicgen.store.folder import Arrays
from stoicgen.store.manifest import Standing
from stoicgen.store.specs import MemberSpec


@dataclass(frozen=True)
class Job:
    spec: MemberSpec
    standing: Standing
    seconds: float | None  # its slice of a budget in minutes; with a budget in epochs, None
    checkpoint_seconds: float  # between one and the next
    best_bits: float | None
    checkpoint: Arrays | None
    initial_weights: Arrays | None  # to fine-tune


@dataclass(frozen=True)
class Ready:
    has_gpu: bool


@dataclass(frozen=True)
class Progress:
    progress: float
    training_bits: float
    characters_per_second: float
    seconds_left: float


@dataclass(frozen=True)
class Improved:
    """The best weights so far, with their log-probabilities of the validation text."""

    arrays: Arrays


@dataclass(frozen=True)
class Checkpoint:
    arrays: Arrays
    standing: Standing


@dataclass(frozen=True)
class Finished:
    converged: bool  # more time would only memorise the text


@dataclass(frozen=True)
class Failed:
    problem: str
    diverged: bool = False  # as against a crash, which another try may get past


Event = Ready | Progress | Improved | Checkpoint | Finished | Failed
