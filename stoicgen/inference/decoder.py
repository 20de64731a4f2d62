"""All of a translator's members, decoding together."""

from dataclasses import dataclass, replace

import numpy as np
from numpy.typing import NDArray

from stoicgen.inference.onnx_graph import Graph
from stoicgen.inference.session import Floats, Session
from stoicgen.inference.translation_network import add_decoder_step, add_encoder
from stoicgen.store.members import Member
from stoicgen.store.specs import TranslatorSpec

Ids = NDArray[np.int64]


@dataclass(frozen=True)
class Decoding:
    """Several translations in the making. Each row belongs to one of the source sentences."""

    sentences: Ids  # (rows,)
    hidden: list[Floats]  # each (rows, units)
    encoded: list[Floats]  # each (sentences, ...)


class Decoder:
    """No sentence is ever padded and no scale is shared, so a row's result never depends on its neighbours."""

    def __init__(self, members: list[Member[TranslatorSpec]], mixture: Floats) -> None:
        self.has_attention = any(member.spec.attention for member in members)
        graph = Graph()
        source = graph.input("source", np.int64)
        encodings = [add_encoder(graph, member.spec, member.weights, source) for member in members]
        hidden, encoded = ([value for each in encodings for value in each[part]] for part in (0, 1))
        for value in hidden + encoded:
            graph.output(value)
        self._encoder = Session(graph)
        self._states = len(hidden)
        self._names = [f"input{index}" for index in range(len(hidden) + len(encoded))]

        graph = Graph()
        tokens, parents, sentences = (graph.input(name, np.int64) for name in ("tokens", "parents", "sentences"))
        inputs = [graph.input(name, np.float32) for name in self._names]
        previous = (graph.op("Gather", each, parents) for each in inputs[: self._states])
        sources = (graph.op("Gather", each, sentences) for each in inputs[self._states :])
        weighted, next_hidden, attentions = [], [], []
        for member, weight, (state, seen) in zip(members, mixture, encodings, strict=True):
            own, attended = [next(previous) for _ in state], [next(sources) for _ in seen]
            probabilities, after, attention = add_decoder_step(
                graph, member.spec, member.weights, tokens, own, attended
            )
            weighted.append(graph.op("Mul", probabilities, np.array(weight)))
            next_hidden += after
            attentions += [attention] if attention else []
        graph.output(graph.op("Sum", *weighted))
        for value in next_hidden + ([graph.op("Mean", *attentions)] if attentions else []):
            graph.output(value)
        self._step = Session(graph)

    def start(self, sources: list[list[int]]) -> Decoding:
        """A row for each source. They must all have one length."""
        each = [self._encoder.run({"source": np.array(source, np.int64)}) for source in sources]
        arrays = [np.concatenate(parts) for parts in zip(*each, strict=True)]
        return Decoding(np.arange(len(sources)), arrays[: self._states], arrays[self._states :])

    def advance(self, state: Decoding, parents: Ids, tokens: Ids) -> tuple[Decoding, Floats, Floats | None]:
        """Row i goes on from row parents[i] with tokens[i]. Also gives what may come next, and the attention."""
        sentences = state.sentences[parents]
        feed = {"tokens": tokens, "parents": parents, "sentences": sentences}
        probabilities, *rest = self._step.run(feed | dict(zip(self._names, state.hidden + state.encoded, strict=True)))
        after = replace(state, sentences=sentences, hidden=rest[: self._states])
        return after, probabilities, rest[-1] if self.has_attention else None
