"""The optimisers that a grid can name."""

from typing import Any

import keras
from keras import ops

from stoicgen.store.specs import NetworkSpec
from stoicgen.training.worker.network import Tensor
from stoicgen.training.worker.recurrence import dot, transposed


class Muon(keras.optimizers.Muon):  # type: ignore[misc]
    xla_dtype: str | None = None  # of its products, where it runs in XLA on a CPU

    def zeropower_via_newtonschulz5(self, x: Tensor, steps: int) -> Tensor:
        """The same iteration, run on the small Gram matrix: on a recurrent layer's wide kernels, a third less work."""
        if self.xla_dtype:
            return self._orthogonalised_in_xla(x, steps, self.xla_dtype)
        if x.shape[0] > x.shape[1]:
            return ops.transpose(self.zeropower_via_newtonschulz5(ops.transpose(x), steps))
        if x.shape[1] < 2 * x.shape[0]:
            return super().zeropower_via_newtonschulz5(x, steps)
        x = x / (ops.sqrt(ops.sum(x * x)) + 1e-7)
        gram, product = x @ ops.transpose(x), None
        for step in range(steps):
            factor = self.muon_a * ops.eye(x.shape[0]) + self.muon_b * gram + self.muon_c * (gram @ gram)
            product = factor if product is None else factor @ product
            if step < steps - 1:
                gram = factor @ gram @ factor
        return product @ x

    def _orthogonalised_in_xla(self, x: Tensor, steps: int, dtype: str) -> Tensor:
        if x.shape[0] > x.shape[1]:
            return ops.transpose(self._orthogonalised_in_xla(transposed(x, "float32"), steps, dtype))
        x = x / (ops.sqrt(ops.sum(x * x)) + 1e-7)
        for _ in range(steps):
            gram = dot(x, x, dtype, right_axis=1)
            x = self.muon_a * x + dot(self.muon_b * gram + self.muon_c * dot(gram, gram, dtype), x, dtype)
        return x


def make_optimiser(spec: NetworkSpec, xla_dtype: str | None) -> Any:
    shared = {"learning_rate": spec.learning_rate, "global_clipnorm": spec.clipping}
    if spec.optimiser == "adam":
        return keras.optimizers.Adam(weight_decay=spec.weight_decay or None, **shared)
    if spec.optimiser == "sgd":
        return keras.optimizers.SGD(momentum=spec.momentum, weight_decay=spec.weight_decay or None, **shared)
    # Keras's defaults for Muon change between releases, so each is set.
    muon = Muon(
        weight_decay=spec.weight_decay,
        momentum=spec.momentum,
        nesterov=True,
        ns_steps=3,
        rms_rate=0.2,
        adam_beta_1=0.9,
        adam_beta_2=0.99,
        adam_weight_decay=0,
        adam_lr_ratio=spec.embedding_rate,
        exclude_embeddings=True,
        exclude_layers=["head", "bias"],  # a GRU's bias has two dimensions, and would pass for a kernel
        **shared,
    )
    muon.xla_dtype = xla_dtype
    return muon
