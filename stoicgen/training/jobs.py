"""What a worker is asked to do, and what it reports. Only the parent writes the folder."""

from dataclasses import dataclass, field, replace
from typing import Self

from stoicgen.store.folder import Arrays
from stoicgen.store.manifest import Status, TrainingState
from stoicgen.store.specs import NetworkSpec


@dataclass(frozen=True)
class Job:
    """A time slice of one member's training. It holds all that a worker needs but the data, so any worker will do."""

    name: str
    spec: NetworkSpec
    state: TrainingState
    best_bits: float | None
    until: float  # the progress to head for; at 1, the member is finished
    seconds: float | None  # in which to get there; with a budget in epochs, None
    pause_after: float  # seconds, after which the job ends wherever it has got to
    checkpoint: Arrays | None = None
    initial_weights: Arrays = field(default_factory=dict)  # without a checkpoint: those not to draw at random

    def after_waiting(self, waited: float) -> Self:
        seconds = None if self.seconds is None else max(0, self.seconds - waited)
        return replace(self, seconds=seconds, pause_after=self.pause_after - waited)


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
    step: int


@dataclass(frozen=True)
class Checkpoint:
    """The end of a job."""

    arrays: Arrays
    state: TrainingState
    status: Status


@dataclass(frozen=True)
class Failed:
    """The other end of a job."""

    problem: str
    status: Status = "crashed"  # which another try may get past, unlike "diverged"


Event = Progress | Improved | Checkpoint | Failed
