"""Running one job: learn, validate and checkpoint until the budget is spent."""

import math
import time
from collections.abc import Callable
from typing import Any

import numpy as np

from stoicgen.errors import TrainingError
from stoicgen.store.folder import VALIDATION
from stoicgen.store.manifest import Point
from stoicgen.store.specs import CharacterSpec, TranslatorSpec
from stoicgen.training.characters.learner import CharacterLearner
from stoicgen.training.jobs import Checkpoint, Event, Finished, Improved, Job, Paused, Progress
from stoicgen.training.learner import Learner
from stoicgen.training.schedules import learning_rate
from stoicgen.training.translators.learner import TranslatorLearner

PROGRESS_SECONDS = 0.25
TRAINED_PER_VALIDATED = 15  # symbols, which keeps validation to about 2% of the time
MOST_VALIDATIONS = 60  # in a budget in epochs
PATIENCE = 3  # validations in a row that are clearly worse than the best
CLEARLY_WORSE = 0.03  # bits a symbol
LEARNERS: dict[type, Callable[[Any, Any], Learner]] = {
    CharacterSpec: CharacterLearner,
    TranslatorSpec: TranslatorLearner,
}


class Loop:
    def __init__(self, job: Job, dataset: Any, report: Callable[[Event], None]) -> None:
        self._started = time.monotonic()
        self._job, self._report = job, report
        self._standing = job.standing.model_copy(deep=True)
        self._best_bits = job.best_bits or math.inf
        self._learner = learner = LEARNERS[type(job.spec)](job.spec, dataset)
        self._step = 0
        if job.checkpoint:
            self._learner.restore(job.checkpoint)
            self._step = int(job.checkpoint["step"])
        else:
            self._learner.network.load(job.initial_weights)

        self._step_size = learner.step_symbols
        self._validation_size = learner.validation_symbols
        self._most_bits = 3 * math.log2(learner.choices)  # far worse than guessing
        epochs = job.standing.budget.amount if job.seconds is None else job.spec.most_epochs
        self._last_step = max(1, round(epochs * learner.steps_per_epoch))
        self._training_bits = math.nan
        self._step_seconds = 0.0

    def run(self) -> None:
        # By steps rather than by the clock, so that a budget in epochs always keeps the same weights.
        validate_every = max(8, TRAINED_PER_VALIDATED * self._validation_size // self._step_size)
        if self._job.seconds is None:
            validate_every = max(validate_every, self._last_step // MOST_VALIDATIONS)
        checkpointed, reported = time.monotonic(), -math.inf
        overfits = False
        while True:
            self._learn()
            if self._standing.progress >= self._job.until:
                break
            if self._step % validate_every == 0:
                self._validate()
                if overfits := self._overfits():
                    break
            now = time.monotonic()
            if now - checkpointed > self._job.checkpoint_seconds:
                self._checkpoint()
                checkpointed = now
            if self._step_seconds and now - reported > PROGRESS_SECONDS:
                self._report_progress()
                reported = now
        if not overfits:
            self._validate()
        self._checkpoint()
        converged = overfits or (self._job.seconds is not None and self._step >= self._last_step)
        self._report(Finished(converged) if converged or self._standing.progress >= 1 else Paused())

    def _learn(self) -> None:
        began = time.monotonic()
        is_first = math.isnan(self._training_bits)
        rate = learning_rate(self._job.spec, self._step, self._standing.progress)
        bits = self._learner.learn(self._step, self._standing.progress, rate) / math.log(2)
        self._training_bits = bits if is_first else 0.9 * self._training_bits + 0.1 * bits
        if not self._training_bits < self._most_bits:
            raise self._diverged()
        if not is_first:  # which also compiles
            took = time.monotonic() - began
            self._step_seconds = 0.9 * (self._step_seconds or took) + 0.1 * took
        self._step += 1
        self._standing.symbols += self._step_size
        self._standing.progress = min(1, max(self._step / self._last_step, self._progress_by_clock()))

    def _progress_by_clock(self) -> float:
        if self._job.seconds is None:
            return 0
        # Reading costs about a third of learning; the last validation and step must fit in the slice too.
        closing = self._step_seconds * (0.5 + self._validation_size / self._step_size / 3)
        used = (time.monotonic() - self._started) / max(1e-3, self._job.seconds - closing)
        resumed_at = self._job.standing.progress
        return resumed_at + (self._job.until - resumed_at) * used if used < 1 else self._job.until

    def _report_progress(self) -> None:
        left = (self._last_step - self._step) * self._step_seconds
        if self._job.seconds is not None:
            left = min(left, self._started + self._job.seconds - time.monotonic())
        self._report(Progress(self._standing.progress, self._training_bits, self._step_size / self._step_seconds, left))

    def _validate(self) -> None:
        log_probabilities = self._learner.validate().astype(np.float16)
        bits = -float(log_probabilities.mean(dtype=np.float64)) / math.log(2)
        weights = self._learner.network.export()
        if not (bits < self._most_bits and all(np.isfinite(weight).all() for weight in weights.values())):
            raise self._diverged()
        point = Point(
            step=self._step,
            seconds=round(self._seconds(), 1),
            symbols=self._standing.symbols,
            training_bits=round(self._training_bits, 4),
            validation_bits=round(bits, 4),
        )
        self._standing.history.append(point)
        if bits < self._best_bits:
            self._best_bits = bits
            self._report(Improved(weights | {VALIDATION: log_probabilities}))

    def _overfits(self) -> bool:
        """Worse and worse on new text, though better on its own. A budget in epochs is always spent whole."""
        history = self._standing.history
        best = min(history, key=lambda point: point.validation_bits)
        return self._job.seconds is not None and all(
            point.validation_bits > best.validation_bits + CLEARLY_WORSE and point.training_bits < best.training_bits
            for point in history[-PATIENCE:]
        )

    def _checkpoint(self) -> None:
        self._standing.seconds = self._seconds()
        self._report(Checkpoint(self._learner.snapshot() | {"step": np.array(self._step)}, self._standing))

    def _seconds(self) -> float:
        return self._job.standing.seconds + time.monotonic() - self._started

    def _diverged(self) -> TrainingError:
        return TrainingError(f"diverged at step {self._step}; lower its learning_rate")
