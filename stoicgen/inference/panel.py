"""All of an ensemble's members, run forward together."""

from dataclasses import dataclass, replace
from typing import Self

import numpy as np
from numpy.typing import NDArray

from stoicgen.inference.network import add_step
from stoicgen.inference.onnx_graph import Graph
from stoicgen.inference.session import Floats, Session
from stoicgen.store.specs import CharacterSpec
from stoicgen.store.team import Member
from stoicgen.text.alphabet import BOUNDARY, Alphabet, Symbols
from stoicgen.text.features import REACH, Features, Featuriser
from stoicgen.text.lanes import Lanes

Rows = NDArray[np.intp]
TINY = np.float32(1e-30)  # keeps logarithms finite


@dataclass(frozen=True)
class State:
    """Several texts, each as far as the members have read it."""

    probabilities: Floats  # (rows, members, symbols): of what comes next
    recent: Symbols  # (rows, REACH)
    voices: Rows  # (rows,)
    memory: list[Floats]  # each (rows, units)

    def row(self, index: int) -> Self:
        one = [index]
        return replace(
            self,
            probabilities=self.probabilities[one],
            recent=self.recent[one],
            voices=self.voices[one],
            memory=[each[one] for each in self.memory],
        )


class Panel:
    def __init__(self, members: list[Member[CharacterSpec]], alphabet: Alphabet) -> None:
        self.names = [member.name for member in members]
        self.alphabet = alphabet
        self._featuriser = Featuriser(alphabet)
        self._widths = [member.spec.units for member in members for _ in range(member.spec.layers * member.spec.states)]
        self._memory_names = [f"memory{index}" for index in range(len(self._widths))]

        graph = Graph()
        features, parents = graph.input("features", np.int32), graph.input("parents", np.int64)
        memories = (graph.op("Gather", graph.input(name, np.float32), parents) for name in self._memory_names)
        distributions, next_memory = [], []
        for member in members:
            own = [next(memories) for _ in range(member.spec.layers * member.spec.states)]
            distribution, after = add_step(graph, member.spec, member.weights, features, own)
            distributions.append(graph.op("Unsqueeze", distribution, np.array([1], np.int64)))
            next_memory += after
        for value in [graph.op("Concat", *distributions, axis=1), *next_memory]:
            graph.output(value)
        self._session = Session(graph)

    def start(self, voices: list[int]) -> State:
        """A row for each voice, at the start of a text."""
        rows = len(voices)
        unread = State(
            np.empty(0, np.float32), np.full((rows, REACH), BOUNDARY, np.uint16), np.array(voices), self._blank(rows)
        )
        return self.advance(unread, np.arange(rows), np.full(rows, BOUNDARY))

    def advance(self, state: State, parents: Rows, symbols: NDArray[np.integer]) -> State:
        """Row i of the result is row parents[i] of the state, after it has read symbols[i]."""
        recent = np.empty((len(parents), REACH), np.uint16)
        recent[:, :-1] = state.recent[parents, 1:]
        recent[:, -1] = symbols
        voices = state.voices[parents]
        probabilities, *memory = self._step(self._featuriser.at(recent, voices), parents, state.memory)
        return State(probabilities, recent, voices, memory)

    def read(self, state: State, text: str) -> tuple[State, Floats]:
        """Every row reads one text. Also gives each character's probability: (characters, rows, members)."""
        rows = np.arange(len(state.voices))
        probabilities = np.empty((len(text), len(rows), len(self.names)), np.float32)
        for position, symbol in enumerate(self.alphabet.encode(text)):
            probabilities[position] = state.probabilities[:, :, symbol]
            state = self.advance(state, rows, np.full(len(rows), symbol))
        return state, probabilities + TINY

    def measure(self, lanes: Lanes, voice: int) -> Floats:
        """Each member's probability of each counted target, lane after lane: (targets, members)."""
        features = self._featuriser.along(lanes.inputs, voice).swapaxes(0, 1)
        rows = np.arange(len(lanes.symbols))
        memory = self._blank(len(rows))
        found = np.empty((*lanes.counted.shape, len(self.names)), np.float32)
        for step, targets in enumerate(lanes.targets.T):
            probabilities, *memory = self._step(np.ascontiguousarray(features[step]), rows, memory)
            found[:, step] = probabilities[rows, :, targets]
        return found[lanes.counted] + TINY

    def _blank(self, rows: int) -> list[Floats]:
        return [np.zeros((rows, width), np.float32) for width in self._widths]

    def _step(self, features: Features, parents: Rows, memory: list[Floats]) -> list[Floats]:
        memories = dict(zip(self._memory_names, memory, strict=True))
        return self._session.run({"features": features, "parents": parents, **memories})
