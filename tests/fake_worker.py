"""A real worker process around a train step that needs no TensorFlow, for tests of scheduling and of kills.

Its weights depend on every step and learning rate so far. A member's `random_seed` may pick a behaviour below.
"""

import math
import os
import signal
import time

import numpy as np

from stoicgen.training.worker.__main__ import main

CRASHES, DIVERGES, DIVERGES_AT_ONCE, OVERFITS, LEARNS_NOTHING = range(101, 106)
FAILING_STEP = 150


class FakeTrainStep:
    def __init__(self, spec, dataset, threads):
        self._spec, self._total, self._steps = spec, 0.0, 0
        self.choices = len(dataset.alphabet)
        self.step_symbols = spec.batch * spec.window
        self.steps_per_epoch = dataset.characters() / self.step_symbols
        self.validation_symbols = int(dataset.validation.counted.sum())
        self._shapes = spec.shapes(self.choices, dataset.voices)

    def learn(self, step, progress, learning_rate):
        time.sleep(float(os.environ.get("FAKE_STEP_SECONDS", "0")) + 1e-5)
        seed = self._spec.random_seed
        if seed == CRASHES and step >= FAILING_STEP:
            os.kill(os.getpid(), signal.SIGKILL)
        if seed == DIVERGES_AT_ONCE or (seed == DIVERGES and step >= FAILING_STEP):
            return math.nan
        self._total, self._steps = self._total + learning_rate, self._steps + 1
        return 2 / (1 + self._total)

    def validate(self):
        nats = 0.2 + 1 / (1 + 20 * self._total)
        if self._spec.random_seed == OVERFITS:
            nats += max(0, self._steps - 100) / 500
        return np.full(self.validation_symbols, -3 if self._spec.random_seed == LEARNS_NOTHING else -nats, np.float32)

    def weights(self):
        return {name: np.full(shape, self._total / 100, np.float32) for name, shape in self._shapes.items()}

    def load(self, weights):
        self._total = 100 * float(weights["head.bias"][0]) if weights else 0.0

    def snapshot(self):
        return {"0": np.array([self._total, self._steps])}

    def restore(self, snapshot):
        self._total, self._steps = snapshot["0"].tolist()


if __name__ == "__main__":
    main(lambda: ("FAKE_GPU" in os.environ, FakeTrainStep))
