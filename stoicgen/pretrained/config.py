"""A model's config.json, and the refusal of any feature that is not implemented."""

import json
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from stoicgen.errors import GuideError

ARCHITECTURES = ("llama", "qwen2")
UNSUPPORTED = ("attention_bias", "mlp_bias", "quantization_config", "rope_interleaved", "use_sliding_window")


@dataclass(frozen=True)
class Config:
    layers: int
    width: int
    inner_width: int
    heads: int
    key_heads: int
    head_width: int
    vocabulary_size: int
    context: int
    first_token: int
    epsilon: float
    tied: bool
    biased: bool  # queries, keys and values
    frequencies: tuple[float, ...]  # of the rotary position embedding, in radians a token

    def __post_init__(self) -> None:
        if not 0 <= self.first_token < self.vocabulary_size or self.epsilon <= 0 or self.heads % self.key_heads:
            raise ValueError(self)

    @classmethod
    def read(cls, path: Path, name: str) -> "Config":
        raw = json.loads(path.read_bytes())
        if (kind := raw.get("model_type")) not in ARCHITECTURES:
            raise GuideError(f"{name} has the architecture {kind!r}, and a guide must be Llama or Qwen2")
        rope = raw.get("rope_parameters") or raw.get("rope_scaling") or {}
        scaling = rope.get("rope_type", rope.get("type", "default"))
        lacking = [key for key in UNSUPPORTED if raw.get(key)]
        if scaling not in ("default", "llama3"):
            lacking.append(f"rope scaling {scaling!r}")
        if (raw | rope).get("partial_rotary_factor", 1) != 1:
            lacking.append("partial_rotary_factor")
        if raw.get("hidden_act", "silu") != "silu":
            lacking.append(f"the activation {raw['hidden_act']!r}")
        if lacking:
            raise GuideError(f"{name} uses {' and '.join(lacking)}, which stoicgen can't run")

        width, heads = int(raw["hidden_size"]), int(raw["num_attention_heads"])
        head_width = int(raw.get("head_dim") or width // heads)
        frequencies = float((raw | rope).get("rope_theta", 10_000)) ** -(np.arange(0, head_width, 2) / head_width)
        return cls(
            layers=int(raw["num_hidden_layers"]),
            width=width,
            inner_width=int(raw["intermediate_size"]),
            heads=heads,
            key_heads=int(raw.get("num_key_value_heads") or heads),
            head_width=head_width,
            vocabulary_size=int(raw["vocab_size"]),
            context=int(raw.get("max_position_embeddings", 2048)),
            first_token=int(raw["eos_token_id" if raw.get("bos_token_id") is None else "bos_token_id"]),
            epsilon=float(raw.get("rms_norm_eps", 1e-6)),
            tied=bool(raw.get("tie_word_embeddings")),
            biased=kind == "qwen2",
            frequencies=tuple((_llama3_scaled(frequencies, rope) if scaling == "llama3" else frequencies).tolist()),
        )

    @property
    def bytes_in_memory(self) -> int:
        """A byte for each weight of the layers and the head, and a quarter more for working space."""
        attention = 2 * (self.heads + self.key_heads) * self.head_width
        return self.width * (self.layers * (attention + 3 * self.inner_width) + self.vocabulary_size) * 5 // 4


def _llama3_scaled(frequencies: NDArray[Any], rope: dict[str, Any]) -> NDArray[Any]:
    turns = frequencies * rope["original_max_position_embeddings"] / (2 * np.pi)
    kept = np.interp(turns, [rope["low_freq_factor"], rope["high_freq_factor"]], [1 / rope["factor"], 1])
    return np.asarray(frequencies * kept)
