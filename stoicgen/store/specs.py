"""A member's settings, and the budget that it trains within."""

from typing import Literal

from pydantic import BaseModel, ConfigDict, Field

from stoicgen.text.features import CONTEXTS, context_columns

_CONTEXT = f"({'|'.join(CONTEXTS)})"
ARCHITECTURE = ("cell", "units", "layers", "embedding", "contexts", "buckets")
ATTENTION_PARTS = ("query", "key", "value", "context")
GATES = {"rnn": 1, "gru": 3, "lstm": 4}
Shapes = dict[str, tuple[int, ...]]


class Record(BaseModel):
    model_config = ConfigDict(extra="forbid", allow_inf_nan=False, defer_build=True)


class NetworkSpec(Record):
    """What every member has. Where a grid is silent, the trainer fits some of these to the data and the budget."""

    cell: Literal["rnn", "gru", "lstm"] = "lstm"
    units: int = Field(default=208, ge=1)
    layers: int = Field(default=1, ge=1, le=16)
    embedding: int = Field(default=64, ge=1)
    dropout: float = Field(default=0.05, ge=0, lt=1)
    batch: int = Field(default=64, ge=1, le=4096)
    optimiser: Literal["muon", "adam", "sgd"] = "muon"
    learning_rate: float = Field(default=0.02, gt=0)
    embedding_rate: float = Field(default=1, gt=0)  # with Muon, how much faster embeddings, head and biases learn
    momentum: float = Field(default=0.9, ge=0, lt=1)
    schedule: Literal["linear", "cosine", "constant"] = "linear"
    weight_decay: float = Field(default=0.2, ge=0)
    clipping: float = Field(default=1, gt=0)
    precision: Literal["auto", "float32", "bfloat16"] = "auto"
    random_seed: int = Field(default=0, ge=0, lt=2**31)
    most_epochs: float = Field(default=1000, gt=0)

    @property
    def states(self) -> int:
        """Vectors that one recurrent layer carries from step to step."""
        return 2 if self.cell == "lstm" else 1

    def recurrent_shapes(self, name: str, inputs: int, units: int) -> Shapes:
        """Of one layer's weights, in Keras's layout."""
        gates = GATES[self.cell] * units
        return {
            f"{name}.kernel": (inputs, gates),
            f"{name}.recurrent_kernel": (units, gates),
            f"{name}.bias": (2, gates) if self.cell == "gru" else (gates,),
        }


class CharacterSpec(NetworkSpec):
    contexts: str = Field(default="3+word", pattern=rf"^(none|{_CONTEXT}(\+{_CONTEXT})*)$", coerce_numbers_to_str=True)
    buckets: int = Field(default=16384, ge=1)
    context_dropout: float = Field(default=0.1, ge=0, lt=1)
    window: int = Field(default=32, ge=2, le=4096)
    carry_state: bool = True
    works: tuple[str, ...] | None = Field(default=None, min_length=1)

    def shapes(self, symbols: int, voices: int) -> Shapes:
        shapes: Shapes = {
            "symbols": (symbols, self.embedding),
            "voices": (voices + 1, self.embedding),
            "head.kernel": (self.units, symbols),
            "head.bias": (symbols,),
        }
        if context_columns(self.contexts):
            shapes["contexts"] = (self.buckets, self.embedding)
        for layer in range(self.layers):
            shapes |= self.recurrent_shapes(f"layer{layer}", self.units if layer else self.embedding, self.units)
        return shapes


class TranslatorSpec(NetworkSpec):
    cell: Literal["gru", "lstm"] = "lstm"
    layers: int = Field(default=2, ge=1, le=16)  # of the decoder
    encoder_layers: int = Field(default=1, ge=1, le=16)
    bidirectional: bool = True
    attention: bool = True
    heads: int = Field(default=4, ge=1, le=64)
    source_embedding: int = Field(default=64, ge=1)
    vectors: str | None = None  # a file of word vectors, which the source embedding starts from
    freeze_vectors: bool = False
    teacher_forcing: float = Field(default=1, ge=0, le=1)
    final_teacher_forcing: float | None = Field(default=None, ge=0, le=1)
    label_smoothing: float = Field(default=0.1, ge=0, lt=1)

    @property
    def directions(self) -> list[str]:
        """Read backwards, a sentence's first words are the freshest when its translation starts."""
        return ["forward", "backward"] if self.bidirectional else ["backward"]

    def teacher_forcing_at(self, progress: float) -> float:
        final = self.teacher_forcing if self.final_teacher_forcing is None else self.final_teacher_forcing
        return self.teacher_forcing + (final - self.teacher_forcing) * progress

    def shapes(self, sources: int, targets: int) -> Shapes:
        """The target embedding is also the head's kernel."""
        units = self.units
        shapes: Shapes = {
            "source": (sources, self.source_embedding),
            "target": (targets, self.embedding),
            "output.kernel": (units, self.embedding),
            "head.bias": (targets,),
        }
        for layer in range(self.encoder_layers):
            for direction in self.directions:
                inputs = units if layer else self.source_embedding
                shapes |= self.recurrent_shapes(f"encoder{layer}.{direction}", inputs, units // len(self.directions))
        for layer in range(self.layers):
            shapes |= self.recurrent_shapes(f"decoder{layer}", units if layer else self.embedding, units)
        return shapes | {f"{part}.kernel": (units, units) for part in ATTENTION_PARTS if self.attention}


class Tokens(Record):
    """How a translator's text is cut up. All members share it, so that they can decode together."""

    model_config = ConfigDict(frozen=True)

    unit: Literal["subwords", "characters", "words"] = "subwords"
    vocabulary: int | None = Field(default=None, ge=10, le=200_000)  # on each side; by default, fitted to the data
    min_count: int = Field(default=1, ge=1)
    fold: bool = False  # drop accents and symbols


class Budget(Record):
    model_config = ConfigDict(frozen=True)

    amount: float = Field(gt=0)
    unit: Literal["minutes", "epochs"]

    @property
    def seconds(self) -> float | None:
        return 60 * self.amount if self.unit == "minutes" else None

    def __str__(self) -> str:
        return f"{self.amount:g} {self.unit[:-1] if self.amount == 1 else self.unit}"
