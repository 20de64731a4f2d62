"""One member in a worker: each job learns and validates, and ends in a checkpoint."""

import gc
import math
import time
from collections.abc import Callable
from typing import TYPE_CHECKING

import numpy as np

from stoicgen.errors import TrainingError
from stoicgen.store.folder import VALIDATION, Arrays
from stoicgen.store.manifest import Point, Status
from stoicgen.store.specs import NetworkSpec
from stoicgen.training.jobs import Checkpoint, Event, Improved, Job, Progress
from stoicgen.training.worker.learning_rate import learning_rate

if TYPE_CHECKING:
    from stoicgen.training.worker.train_step import TrainStep

PROGRESS_SECONDS = 0.25
READING_COST = 1 / 3  # of a symbol, over learning from it
TRAINED_PER_VALIDATED = 15  # symbols, which keeps validation to about 2% of the time
MOST_VALIDATIONS = 60  # in a budget in epochs
EARLY_DIVISORS = (16, 4, 64)  # of the first validation's step: more of them, for early samples, the most wanted first
EARLY_SHARE = 0.005  # of the time, that those may take
START_SYMBOLS = 400_000  # about as many as could be learned while a worker starts, which is part of that time
SENDING_SHARE = 0.02  # of the time, that sending better weights may take; the last are always sent
PATIENCE = 3  # validations in a row that are clearly worse than the best
CLEARLY_WORSE = 0.03  # bits a symbol


class Loop:
    def __init__(
        self, job: Job, make_train_step: Callable[[NetworkSpec], "TrainStep"], report: Callable[[Event], None]
    ) -> None:
        self._started: float | None = time.monotonic()  # of the job, which the first pays for building
        self._report = report
        self._train_step = train_step = make_train_step(job.spec)
        self._step, self._symbols = 0, job.state.symbols
        if job.checkpoint:
            train_step.restore(job.checkpoint)
            # A kill can leave the checkpoint ahead of the manifest.
            self._step, self._symbols = int(job.checkpoint["step"]), int(job.checkpoint.get("symbols", self._symbols))
        else:
            train_step.load(job.initial_weights)
        self._validation_steps = READING_COST * train_step.validation_symbols / train_step.step_symbols  # its cost
        self._most_bits = 3 * math.log2(train_step.choices)  # far worse than guessing
        self._training_bits = math.nan
        self._step_seconds = 0.0
        self._unsent: tuple[Arrays, int] | None = None  # the best weights, and their step
        self._may_send_at = 0.0

    def run(self, job: Job) -> None:
        self._job, self._state = job, job.state.model_copy(deep=True)
        self._began, self._started = self._started or time.monotonic(), None
        self._best_bits = job.best_bits or math.inf
        epochs = job.state.budget.amount if job.seconds is None else job.spec.most_epochs
        self._last_step = max(1, round(epochs * self._train_step.steps_per_epoch))
        reported = -math.inf
        status: Status | None = None
        while status is None:
            self._learn()
            if self._state.progress >= job.until:
                self._validate()
                status = "finished" if self._state.progress >= 1 else "unfinished"
            elif self._is_time_to_validate():
                self._validate()
                status = "converged" if self._overfits() else None
            now = time.monotonic()
            if status is None and now - self._began > job.pause_after:
                status = "unfinished"
            if self._step_seconds and now - reported > PROGRESS_SECONDS:
                self._report_progress()
                reported = now
        self._send_best()
        self._state.seconds, self._state.symbols = self._seconds(), self._symbols
        counts = {"step": np.array(self._step), "symbols": np.array(self._symbols)}
        self._report(Checkpoint(self._train_step.snapshot() | counts, self._state, status))

    def _learn(self) -> None:
        began = time.monotonic()
        is_first = math.isnan(self._training_bits)
        rate = learning_rate(self._job.spec, self._step, self._state.progress)
        bits = self._train_step.learn(self._step, self._state.progress, rate) / math.log(2)
        self._training_bits = bits if is_first else 0.9 * self._training_bits + 0.1 * bits
        if not self._training_bits < self._most_bits:
            raise self._diverged()
        if is_first:  # which also compiles
            gc.collect()  # the member before this one, whose graphs hold cycles
        else:
            took = time.monotonic() - began
            self._step_seconds = 0.9 * (self._step_seconds or took) + 0.1 * took
        self._step += 1
        self._symbols += self._train_step.step_symbols
        self._state.progress = min(1, max(self._step / self._last_step, self._progress_by_clock()))

    def _progress_by_clock(self) -> float:
        job = self._job
        if job.seconds is None:
            return 0
        closing = self._step_seconds * (0.5 + self._validation_steps)  # the last step and validation must fit too
        used = (time.monotonic() - self._began) / max(1e-3, job.seconds - closing)
        return job.state.progress + (job.until - job.state.progress) * used if used < 1 else job.until

    def _is_time_to_validate(self) -> bool:
        """By steps rather than by the clock, so that a budget in epochs always keeps the same weights."""
        train_step, job = self._train_step, self._job
        every = max(8, TRAINED_PER_VALIDATED * train_step.validation_symbols // train_step.step_symbols)
        steps: float = self._last_step
        if job.seconds is None:
            every = max(every, self._last_step // MOST_VALIDATIONS)
        elif self._step_seconds:
            steps = min(steps, job.seconds / self._step_seconds)
        early = EARLY_DIVISORS[
            : int(EARLY_SHARE * (steps + START_SYMBOLS / train_step.step_symbols) / self._validation_steps)
        ]
        return self._step % every == 0 or any(self._step == max(2, every // divisor) for divisor in early)

    def _report_progress(self) -> None:
        left = (self._last_step - self._step) * self._step_seconds
        if self._job.seconds is not None:
            left = min(left, self._began + self._job.seconds - time.monotonic())
        speed = self._train_step.step_symbols / self._step_seconds
        self._report(Progress(self._state.progress, self._training_bits, speed, left))

    def _validate(self) -> None:
        log_probabilities = self._train_step.validate().astype(np.float16)
        bits = -float(log_probabilities.mean(dtype=np.float64)) / math.log(2)
        if not bits < self._most_bits:
            raise self._diverged()
        point = Point(
            step=self._step,
            seconds=round(self._seconds(), 1),
            symbols=self._symbols,
            training_bits=round(self._training_bits, 4),
            validation_bits=round(bits, 4),
        )
        self._state.history.append(point)
        if bits < self._best_bits:
            self._best_bits = bits
            self._unsent = (self._train_step.weights() | {VALIDATION: log_probabilities}, self._step)
        if time.monotonic() > self._may_send_at:
            self._send_best()

    def _send_best(self) -> None:
        if self._unsent:
            began, (arrays, step), self._unsent = time.thread_time(), self._unsent, None
            if not all(np.abs(array).max() <= np.finfo(np.float16).max for array in arrays.values()):
                raise self._diverged()
            self._report(Improved({name: array.astype(np.float16) for name, array in arrays.items()}, step))
            self._may_send_at = time.monotonic() + (time.thread_time() - began) / SENDING_SHARE

    def _overfits(self) -> bool:
        """Worse and worse on new text, though better on its own. A budget in epochs is always spent whole."""
        history = self._state.history
        best = min(history, key=lambda point: point.validation_bits)
        return self._job.seconds is not None and all(
            point.validation_bits > best.validation_bits + CLEARLY_WORSE and point.training_bits < best.training_bits
            for point in history[-PATIENCE:]
        )

    def _seconds(self) -> float:
        return self._job.state.seconds + time.monotonic() - self._began

    def _diverged(self) -> TrainingError:
        self._send_best()
        return TrainingError(f"diverged at step {self._step}; lower its learning_rate")
