"""What the trainer needs to know of a task. Character models and translators differ in nothing else."""

import math
from abc import ABC, abstractmethod
from pathlib import Path
from typing import Any, Generic, TypeVar

import numpy as np
from numpy.typing import NDArray

from stoicgen.store.folder import Arrays, Folder
from stoicgen.store.manifest import Manifest, MemberRecord, Spec
from stoicgen.training.grid import GridMember
from stoicgen.training.sizing import seconds_per_symbol

Result = TypeVar("Result", covariant=True)
WORKER_BYTES = 700_000_000  # TensorFlow's own
BASELINE_SYMBOLS = 500_000  # that the baseline counts


class Task(ABC, Generic[Spec, Result]):
    source: str  # the grid's name, for messages
    manifest: Manifest[Spec]  # as for a new run, with no members yet
    members: list[GridMember]
    dataset: Any  # what workers get
    closing_seconds: float  # of a budget in minutes, kept for `finish` and for showing the result

    @abstractmethod
    def fit(self, member: GridMember, seconds: float | None) -> Spec:
        """Its settings, with the rest fitted. `seconds` is its time on a core; with a budget in epochs, None."""

    @abstractmethod
    def epoch_symbols(self, spec: Spec) -> int: ...

    @abstractmethod
    def activations(self, spec: Spec) -> int:
        """Roughly the numbers that a worker holds beside the weights: a batch's, and the data."""

    @abstractmethod
    def write_files(self, folder: Folder[Any]) -> None:
        """Those of a new run that never change."""

    @abstractmethod
    def initial_weights(self, member: MemberRecord[Spec]) -> Arrays:
        """Those that a new member does not draw at random."""

    @abstractmethod
    def sample(self, folder: Folder[Any], member: MemberRecord[Spec]) -> str:
        """A line that the member's stored weights write."""

    @abstractmethod
    def baseline_bits(self) -> float:
        """What a member must beat to have learned anything: see `bigram_bits`."""

    @abstractmethod
    def finish(self, folder: Folder[Any]) -> Result: ...

    def check_destination(self, out: Path) -> None:
        """Raise if the run may not be written there."""

    def can_start(self, member: MemberRecord[Spec]) -> bool:
        """Whether its initial weights can still be had."""
        return True

    def validation_works(self) -> dict[str, NDArray[np.bool_]]:
        """Which validation symbols are each work's."""
        return {}

    def seconds_per_symbol(self, spec: Spec) -> float:
        return seconds_per_symbol(self.manifest.shapes(spec))

    def worker_bytes(self, spec: Spec) -> int:
        """With each weight's optimiser and checkpoint."""
        return WORKER_BYTES + 4 * (10 * self.manifest.parameters(spec) + self.activations(spec))


def bigram_bits(training: NDArray[np.integer], validation: NDArray[np.integer], choices: int) -> float:
    """Bits a symbol, by counting which symbol follows which. The counts are smoothed towards single symbols'."""
    starts = np.arange(0, len(training) - 1, math.ceil(len(training) / BASELINE_SYMBOLS))
    first, second = (training[at].astype(np.int64) for at in (starts, starts + 1))
    pairs, singles = np.sort(first * choices + second), np.bincount(first, minlength=choices)
    before, after = validation[:-1].astype(np.int64), validation[1:]
    wanted = before * choices + after
    counts = np.searchsorted(pairs, wanted, side="right") - np.searchsorted(pairs, wanted)
    alone = (singles[after] + 1) / (len(first) + choices)
    return float(-np.log2((counts + 20 * alone) / (singles[before] + 20)).mean())
