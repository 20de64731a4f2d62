"""What the trainer needs to know of a task. Character models and translators differ in nothing else."""

from abc import ABC, abstractmethod
from pathlib import Path
from typing import Any, Generic, TypeVar

import numpy as np
from numpy.typing import NDArray

from stoicgen.store.folder import Arrays, Folder
from stoicgen.store.manifest import Manifest, MemberRecord, Spec
from stoicgen.training.grid import GridMember

Result = TypeVar("Result", covariant=True)
OPERATIONS_PER_SECOND = 55e9  # of one core, in training. A constant, so that a grid gives the same sizes anywhere
WORKER_BYTES = 700_000_000  # TensorFlow's own


class Task(ABC, Generic[Spec, Result]):
    manifest: Manifest[Spec]  # of a new run, with no members yet
    members: list[GridMember]
    dataset: Any  # what workers get
    closing_seconds: float  # of a budget in minutes, kept for `finish` and for showing the result

    @abstractmethod
    def fit(self, member: GridMember, seconds: float | None) -> Spec:
        """Its settings, with the rest fitted. `seconds` is its time on a core; with a budget in epochs, None."""

    @abstractmethod
    def epoch_symbols(self, spec: Spec) -> int: ...

    @abstractmethod
    def seconds_per_symbol(self, spec: Spec) -> float: ...

    @abstractmethod
    def activations(self, spec: Spec) -> int:
        """Roughly the numbers that a worker holds beside the weights: a batch's, and the data."""

    @abstractmethod
    def settle_in(self, folder: Folder[Any]) -> None:
        """Write the files that never change, or take up those of the run that is being resumed."""

    @abstractmethod
    def initial_weights(self, member: MemberRecord[Spec]) -> Arrays: ...

    @abstractmethod
    def finish(self, folder: Folder[Any]) -> Result: ...

    def check_destination(self, out: Path) -> None:
        """Raise if the run may not be written there."""

    def validation_works(self) -> dict[str, NDArray[np.bool_]]:
        """Which validation symbols are each work's."""
        return {}

    def example(self, folder: Folder[Any], member: MemberRecord[Spec]) -> str | None:
        """What the member now makes of an example."""
        return None

    def worker_bytes(self, spec: Spec) -> int:
        """With each weight's optimiser and checkpoint."""
        return WORKER_BYTES + 4 * (10 * self.manifest.parameters(spec) + self.activations(spec))


def filled(spec: Spec, given: dict[str, Any], **fitted: object) -> Spec:
    """The spec with fitted settings, but for those that the grid gives."""
    return spec.model_copy(update={key: value for key, value in fitted.items() if key not in given})


def fast_width(units: float) -> int:
    """A multiple of 16 but not of 128: those thrash the cache, and train a third slower."""
    width = 16 * round(units / 16)
    return width + 16 if width % 128 == 0 else width


def within(value: float, least: float, most: float) -> float:
    return max(least, min(most, value))
