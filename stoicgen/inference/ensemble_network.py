"""An ensemble's members, run forward together."""

from copy import copy
from dataclasses import dataclass
from typing import Self

import numpy as np
from numpy.typing import NDArray

from stoicgen.inference.network import add_step
from stoicgen.inference.onnx_graph import Graph
from stoicgen.inference.session import Floats, Session
from stoicgen.store.members import Member
from stoicgen.store.specs import CharacterSpec
from stoicgen.text.alphabet import BOUNDARY, Alphabet, Symbols
from stoicgen.text.features import REACH, Featuriser
from stoicgen.text.lanes import Lanes

Rows = NDArray[np.intp]
TINY = np.float32(1e-30)  # keeps logarithms finite


@dataclass(frozen=True)
class State:
    """Several texts, each as far as the members have read it."""

    probabilities: Floats  # (rows, members, symbols): of what comes next
    recent: Symbols  # (rows, REACH)
    voices: Rows  # (rows,)
    hidden: list[Floats]  # for each member, all its layers' states side by side: (rows, width)

    def take(self, rows: Rows | list[int]) -> "State":
        return State(self.probabilities[rows], self.recent[rows], self.voices[rows], [h[rows] for h in self.hidden])

    def of_members(self, members: list[int]) -> "State":
        return State(self.probabilities[:, members], self.recent, self.voices, [self.hidden[m] for m in members])

    @staticmethod
    def joined(states: list["State"]) -> "State":
        return State(
            np.concatenate([each.probabilities for each in states]),
            np.concatenate([each.recent for each in states]),
            np.concatenate([each.voices for each in states]),
            [np.concatenate(own) for own in zip(*(each.hidden for each in states), strict=True)],
        )


class EnsembleNetwork:
    def __init__(self, members: list[Member[CharacterSpec]], alphabet: Alphabet) -> None:
        self.names = [member.name for member in members]
        self.alphabet = alphabet
        self._featuriser = Featuriser(alphabet)
        self._widths = [member.spec.units * member.spec.layers * member.spec.states for member in members]
        self._sessions = list(map(_step_session, members))

    def of_members(self, members: list[int]) -> Self:
        """Some of the members, at no cost for the others."""
        some = copy(self)
        some.names = [self.names[member] for member in members]
        some._widths = [self._widths[member] for member in members]
        some._sessions = [self._sessions[member] for member in members]
        return some

    def start(self, voices: list[int]) -> State:
        """A row for each voice, at the start of a text."""
        rows = len(voices)
        return self.advance(self._blank(np.full((rows, REACH), BOUNDARY, np.uint16), voices), np.arange(rows), BOUNDARY)

    def advance(self, state: State, parents: Rows, symbols: NDArray[np.integer] | int) -> State:
        """Row i of the result is row parents[i] of the state, after it has read symbols[i]."""
        recent = np.empty((len(parents), REACH), np.uint16)
        recent[:, :-1] = state.recent[parents, 1:]
        recent[:, -1] = symbols
        voices = state.voices[parents]
        features = self._featuriser.at(recent, voices)
        probabilities = np.empty((len(parents), len(self.names), len(self.alphabet)), np.float32)
        hidden = []
        for member, (session, before) in enumerate(zip(self._sessions, state.hidden, strict=True)):
            probabilities[:, member], after = session.run({"features": features, "parents": parents, "hidden": before})
            hidden.append(after)
        return State(probabilities, recent, voices, hidden)

    def read(self, state: State, text: str) -> tuple[State, Floats]:
        """Every row reads one text. Also gives each character's probability: (characters, rows, members)."""
        state, found = self.read_each(state, [text] * len(state.voices))
        return state, np.stack(found, axis=1)

    def read_each(self, state: State, texts: list[str]) -> tuple[State, list[Floats]]:
        """Row i reads texts[i]. Also gives, for each, its characters' probabilities: (characters, members)."""
        lengths = np.array([len(text) for text in texts])
        longest = int(lengths.max())
        padded = self.alphabet.encode("".join(text.ljust(longest) for text in texts)).reshape(len(texts), longest)
        state, found = self._read(state, np.hstack([state.recent, padded]), lengths)
        return state, [row[:length] for row, length in zip(found, lengths, strict=True)]

    def measure(self, lanes: Lanes, voice: int) -> Floats:
        """Each member's probability of each counted target, lane after lane: (targets, members)."""
        rows, steps = lanes.counted.shape
        blank = self._blank(np.roll(lanes.symbols[:, :REACH], 1, axis=1), [voice] * rows)
        first = self.advance(blank, np.arange(rows), lanes.symbols[:, REACH - 1])
        return self._read(first, lanes.symbols, np.full(rows, steps))[1][lanes.counted]

    def _read(self, state: State, symbols: Symbols, lengths: Rows) -> tuple[State, Floats]:
        """symbols (rows, REACH + steps) -> each row's state at its length, and probabilities (rows, steps, members).

        One member at a time, so that its weights stay in the processor's cache.
        """
        rows, targets = np.arange(len(symbols)), symbols[:, REACH:].T
        features = np.ascontiguousarray(self._featuriser.along(symbols, state.voices).swapaxes(0, 1)[1:])
        ending = {int(length) - 1: rows[lengths == length] for length in np.unique(lengths)}
        found = np.empty((len(rows), len(targets), len(self.names)), np.float32)
        last = state.take(rows)
        last.recent[:] = symbols[rows[:, None], lengths[:, None] + np.arange(REACH)]
        for member, session in enumerate(self._sessions):
            predicted, hidden = state.probabilities[:, member], state.hidden[member]
            for step, target in enumerate(targets):
                found[:, step, member] = predicted[rows, target]
                predicted, hidden = session.run({"features": features[step], "parents": rows, "hidden": hidden})
                if (done := ending.get(step)) is not None:
                    last.probabilities[done, member], last.hidden[member][done] = predicted[done], hidden[done]
        return last, found + TINY

    def _blank(self, recent: Symbols, voices: list[int]) -> State:
        hidden = [np.zeros((len(voices), width), np.float32) for width in self._widths]
        return State(np.empty(0, np.float32), recent, np.array(voices), hidden)


def _step_session(member: Member[CharacterSpec]) -> Session:
    graph = Graph()
    features, parents = graph.input("features", np.int32), graph.input("parents", np.int64)
    hidden = graph.op("Gather", graph.input("hidden", np.float32), parents)
    before = graph.split(hidden, member.spec.layers * member.spec.states)
    probabilities, after = add_step(graph, member.spec, member.weights, features, before)
    graph.output(probabilities)
    graph.output(graph.op("Concat", *after, axis=1))
    return Session(graph)
