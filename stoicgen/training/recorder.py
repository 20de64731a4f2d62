"""Writing workers' events into the models folder."""

import importlib.util
import sys
from types import ModuleType
from typing import Any

import numpy as np
from numpy.typing import NDArray

from stoicgen.errors import UsageError
from stoicgen.inference.mixture import best_mixture
from stoicgen.store.folder import VALIDATION, Folder
from stoicgen.store.manifest import MemberRecord, Point
from stoicgen.training.jobs import Checkpoint, Event, Failed, Finished, Improved


def require_tensorboard() -> None:
    if importlib.util.find_spec("tensorboard") is None:
        raise UsageError('TensorBoard is not installed; in the clone, run: pip install ".[tensorboard]"')


class Recorder:
    def __init__(self, folder: Folder[Any], works: dict[str, NDArray[np.bool_]], tensorboard: bool) -> None:
        self._folder = folder
        self._tensorboard = tensorboard
        self._works = works
        self.log_probabilities = {
            member.name: folder.read_weights(member)[VALIDATION]
            for member in folder.manifest.members
            if member.bits is not None
        }

    def record(self, member: MemberRecord[Any], event: Event) -> None:
        """Arrays go first and the manifest last, so that it never speaks of what isn't there."""
        match event:
            case Improved(arrays):
                self._folder.write_weights(member, arrays)
                self.log_probabilities[member.name] = arrays[VALIDATION]
                self._rate(member)
                if not member.mixture_weight:
                    self._refit_mixture()
            case Checkpoint(arrays, standing):
                self._folder.write_checkpoint(member, arrays)
                if self._tensorboard:
                    self._log(member, standing.history[len(member.standing.history) :])
                member.standing = standing
            case Finished(converged):
                member.status = "converged" if converged else "finished"
                self._refit_mixture()
            case Failed(problem, diverged):
                member.status, member.problem = "diverged" if diverged else "crashed", problem
                member.mixture_weight = 0
                self._refit_mixture()
            case _:
                return
        self._folder.write_manifest()

    def stop(self, members: list[MemberRecord[Any]]) -> None:
        for member in members:
            member.status, member.mixture_weight = "stopped", 0
        self._refit_mixture()
        self._folder.write_manifest()

    def _rate(self, member: MemberRecord[Any]) -> None:
        bits = -self.log_probabilities[member.name].astype(np.float64) / np.log(2)
        member.bits = float(bits.mean())
        member.bits_by_work = {work: round(float(bits[own].mean()), 4) for work, own in self._works.items()}

    def _refit_mixture(self) -> None:
        manifest = self._folder.manifest
        manifest.bits = None
        if members := manifest.team:
            weights, manifest.bits = best_mixture([self.log_probabilities[member.name] for member in members])
            for member, weight in zip(members, weights, strict=True):
                member.mixture_weight = float(weight)

    def _log(self, member: MemberRecord[Any], points: list[Point]) -> None:
        # TensorBoard imports TensorFlow unless this marker module exists.
        sys.modules.setdefault("tensorboard.compat.notf", ModuleType("notf"))
        from tensorboard.summary import Writer

        writer = Writer(str(self._folder.path / "tensorboard" / member.name))
        for point in points:
            writer.add_scalar("bits/training", point.training_bits, point.step)
            writer.add_scalar("bits/validation", point.validation_bits, point.step)
        writer.close()
