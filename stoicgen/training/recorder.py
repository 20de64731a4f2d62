"""Writing workers' events into the models folder."""

import re
import time
from typing import Any

import numpy as np

from stoicgen.inference.mixture import best_mixture
from stoicgen.store.folder import VALIDATION, Folder
from stoicgen.store.manifest import MemberRecord
from stoicgen.training.callbacks import Watcher, log_to_tensorboard
from stoicgen.training.jobs import Checkpoint, Event, Failed, Improved, Progress
from stoicgen.training.task import Task

SAMPLE_SHARE = 0.005  # of the members' training time
SAMPLE_HEAD_START = 40  # seconds of that time, since the early samples are the ones that differ most
SAMPLE_SPACING = 2  # the least ratio of a sample's step to the one before
FOLDERS = re.compile(r"(?<![\w.])(?:[A-Za-z]:\\|/)(?:[^\\/\n'\":]+[\\/])+")


class Recorder:
    def __init__(self, folder: Folder[Any], task: Task[Any, Any], watcher: Watcher, tensorboard: bool) -> None:
        self.folder, self._task, self._watcher, self._tensorboard = folder, task, watcher, tensorboard
        self._works = task.validation_works()
        trained = [member for member in folder.manifest.members if member.bits is not None]
        self.log_probabilities = {member.name: folder.read_weights(member)[VALIDATION] for member in trained}
        for member in trained:
            self._rate(member)  # a kill may have come between the weights and the manifest
        self._samples: dict[str, dict[int, str | None]] = {}  # by the step of each improvement
        self._sampling_seconds, self._began = 0.0, time.monotonic()

    def advance(self, member: MemberRecord[Any], event: Checkpoint) -> None:
        """Take a job's end into the manifest, which `record` then writes."""
        if self._tensorboard:
            points = event.state.history[len(member.standing.history) :]
            log_to_tensorboard(self.folder.path / "tensorboard" / member.name, points)
        member.standing, member.status = event.state, event.status

    def record(self, member: MemberRecord[Any], event: Event) -> None:
        """Arrays go first and the manifest last, so that it never speaks of what isn't there."""
        match event:
            case Progress():
                return
            case Improved(arrays, step):
                self.folder.write_weights(member, arrays)
                self.log_probabilities[member.name] = arrays[VALIDATION]
                self._rate(member)
                if not member.mixture_weight:
                    self._refit_mixture()
                samples = self._samples.setdefault(member.name, {})
                samples[step] = self._sample(member) if self._is_time_for_sample(samples, step) else None
            case Checkpoint(arrays, state, status):
                self.folder.write_checkpoint(member, arrays)
                samples = self._samples.get(member.name, {})
                if status != "unfinished":
                    self._refit_mixture()
                    if samples and samples[max(samples)] is None:  # the weights that it keeps always have one
                        samples[max(samples)] = self._sample(member)
                for point in state.history:
                    point.sample = point.sample or samples.get(point.step) or None
            case Failed(problem, status):
                member.status, member.problem = status, FOLDERS.sub("", problem)  # manifests get shared
                if not (member.bits and member.bits < self._task.baseline_bits()):
                    member.mixture_weight = 0
                self._refit_mixture()
        self.folder.write_manifest()

    def stop(self, members: list[MemberRecord[Any]]) -> None:
        for member in members:
            member.status, member.mixture_weight = "stopped", 0
        self._refit_mixture()
        self.folder.write_manifest()

    def _rate(self, member: MemberRecord[Any]) -> None:
        bits = -self.log_probabilities[member.name].astype(np.float64) / np.log(2)
        member.bits = float(bits.mean())
        member.bits_by_work = {work: round(float(bits[own].mean()), 4) for work, own in self._works.items()}

    def _refit_mixture(self) -> None:
        manifest = self.folder.manifest
        manifest.bits = min((member.bits or 0 for member in manifest.usable_members), default=None)
        if members := [member for member in manifest.members if member.is_active]:
            weights, manifest.bits = best_mixture([self.log_probabilities[member.name] for member in members])
            for member, weight in zip(members, weights, strict=True):
                member.mixture_weight = float(weight)

    def _is_time_for_sample(self, samples: dict[int, str | None], step: int) -> bool:
        last = max((at for at, text in samples.items() if text is not None), default=0)
        allowed = SAMPLE_SHARE * (SAMPLE_HEAD_START + time.monotonic() - self._began)
        return step >= SAMPLE_SPACING * last and self._sampling_seconds < allowed

    def _sample(self, member: MemberRecord[Any]) -> str:
        began = time.thread_time()
        text = self._task.sample(self.folder, member)
        self._sampling_seconds += time.thread_time() - began
        if text:
            self._watcher.example(member, text)
        return text
