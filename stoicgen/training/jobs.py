"""What a worker is asked to do, and what it reports. Only the parent writes the folder."""

from dataclasses import dataclass

from stoicgen.store.folder import Arrays
from stoicgen.store.manifest import Standing
from stoicgen.store.specs import NetworkSpec


@dataclass(frozen=True)
class Job:
    spec: NetworkSpec
    standing: Standing
    seconds: float | None  # its slice of a budget in minutes; with a budget in epochs, None
    until: float  # the progress at which it pauses; at 1, the member is finished
    checkpoint_seconds: float  # between one and the next
    best_bits: float | None
    checkpoint: Arrays | None
    initial_weights: Arrays  # those that a new member does not draw at random


@dataclass(frozen=True)
class Ready:
    has_gpu: bool


@dataclass(frozen=True)
class Progress:
    progress: float
    training_bits: float
    symbols_per_second: float
    seconds_left: float


@dataclass(frozen=True)
class Improved:
    """The best weights so far, with their log-probabilities of the validation symbols."""

    arrays: Arrays


@dataclass(frozen=True)
class Checkpoint:
    arrays: Arrays
    standing: Standing


@dataclass(frozen=True)
class Finished:
    converged: bool  # more time would only memorise the text


@dataclass(frozen=True)
class Paused:
    """The job is done, and the member has more of its schedule to come."""


@dataclass(frozen=True)
class Lost:
    """A machine has left the cluster, with all its workers."""

    machine: str


@dataclass(frozen=True)
class Failed:
    problem: str
    diverged: bool = False  # as against a crash, which another try may get past


Event = Ready | Progress | Improved | Checkpoint | Finished | Paused | Failed | Lost
