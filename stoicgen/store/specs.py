"""A member's settings, and the budget that it trains within."""

from typing import Literal

from pydantic import BaseModel, ConfigDict, Field

from stoicgen.text.features import CONTEXTS, context_columns

_CONTEXT = f"({'|'.join(CONTEXTS)})"
ARCHITECTURE = ("cell", "units", "layers", "embedding", "contexts", "buckets")


class Record(BaseModel):
    model_config = ConfigDict(extra="forbid", allow_inf_nan=False, defer_build=True)


class MemberSpec(Record):
    """Where a grid is silent, `training.sizing` replaces some of these defaults with values that suit the corpus."""

    cell: Literal["gru", "lstm"] = "lstm"
    units: int = Field(default=208, ge=1)
    layers: int = Field(default=1, ge=1, le=16)
    embedding: int = Field(default=64, ge=1)
    contexts: str = Field(default="3+word", pattern=rf"^(none|{_CONTEXT}(\+{_CONTEXT})*)$", coerce_numbers_to_str=True)
    buckets: int = Field(default=16384, ge=1)
    dropout: float = Field(default=0.05, ge=0, lt=1)
    context_dropout: float = Field(default=0.1, ge=0, lt=1)
    window: int = Field(default=32, ge=2, le=4096)
    batch: int = Field(default=64, ge=1, le=4096)
    carry_state: bool = True
    optimiser: Literal["muon", "adam", "sgd"] = "muon"
    learning_rate: float = Field(default=0.02, gt=0)
    schedule: Literal["linear", "cosine", "constant"] = "linear"
    weight_decay: float = Field(default=0.2, ge=0)
    precision: Literal["auto", "float32", "bfloat16"] = "auto"
    random_seed: int = Field(default=0, ge=0, lt=2**31)
    works: tuple[str, ...] | None = Field(default=None, min_length=1)
    most_epochs: float = Field(default=1000, gt=0)

    def shapes(self, symbols: int, voices: int) -> dict[str, tuple[int, ...]]:
        """Of each weight, in Keras's layout."""
        gates = (4 if self.cell == "lstm" else 3) * self.units
        shapes: dict[str, tuple[int, ...]] = {
            "symbols": (symbols, self.embedding),
            "voices": (voices + 1, self.embedding),
            "head.kernel": (self.units, symbols),
            "head.bias": (symbols,),
        }
        if context_columns(self.contexts):
            shapes["contexts"] = (self.buckets, self.embedding)
        for layer in range(self.layers):
            shapes[f"layer{layer}.kernel"] = (self.units if layer else self.embedding, gates)
            shapes[f"layer{layer}.recurrent_kernel"] = (self.units, gates)
            shapes[f"layer{layer}.bias"] = (gates,) if self.cell == "lstm" else (2, gates)
        return shapes


class Budget(Record):
    model_config = ConfigDict(frozen=True)

    amount: float = Field(gt=0)
    unit: Literal["minutes", "epochs"]

    def __str__(self) -> str:
        return f"{self.amount:g} {self.unit[:-1] if self.amount == 1 else self.unit}"
