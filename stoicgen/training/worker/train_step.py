"""One member's network and optimiser: a step of learning, and a check of it."""

from abc import ABC, abstractmethod

import numpy as np
import tensorflow as tf
from numpy.typing import NDArray

from stoicgen.store.folder import Arrays
from stoicgen.store.specs import NetworkSpec
from stoicgen.training.worker.network import Network, Tensor
from stoicgen.training.worker.optimisers import make_optimiser


def has_gpu() -> bool:
    return bool(tf.config.list_physical_devices("GPU"))


class TrainStep(ABC):
    steps_per_epoch: float
    step_symbols: int
    validation_symbols: int
    choices: int  # symbols that may come next

    def __init__(
        self, spec: NetworkSpec, network: Network, frozen: str | None, carried: list[Tensor], in_xla: bool = False
    ) -> None:
        """The optimiser leaves the weight named `frozen` alone. `carried` is what else passes from step to step."""
        self.network = network
        self.trained = [weight for name, weight in network.weights.items() if name != frozen]
        self.optimiser = make_optimiser(spec, network.dtype if in_xla else None)
        self.optimiser.build(self.trained)
        self._variables = [*network.weights.values(), *self.optimiser.variables, *network.random_states, *carried]

    @abstractmethod
    def learn(self, step: int, progress: float, learning_rate: float) -> float:
        """One step. Gives the batch's nats a symbol."""

    @abstractmethod
    def validate(self) -> NDArray[np.float32]:
        """The log-probability of each validation symbol."""

    def descend(self, gradients: list[Tensor]) -> None:
        self.optimiser.apply([tf.convert_to_tensor(gradient) for gradient in gradients], self.trained)

    def weights(self) -> Arrays:
        return {name: weight.numpy() for name, weight in self.network.weights.items()}

    def load(self, weights: Arrays) -> None:
        self.network.load(weights)

    def snapshot(self) -> Arrays:
        """Everything that the next step depends on. Stored checkpoints depend on the order."""
        values = (variable.numpy() for variable in self._variables)
        return {str(index): v.astype(np.float32) if v.dtype.name == "bfloat16" else v for index, v in enumerate(values)}

    def restore(self, snapshot: Arrays) -> None:
        for index, variable in enumerate(self._variables):
            variable.assign(tf.cast(snapshot[str(index)], variable.dtype))
