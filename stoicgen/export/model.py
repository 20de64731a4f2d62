"""The members' mixture as one ONNX graph: symbols and state in, probabilities and state out."""

import numpy as np

from stoicgen.export.hashing import add_features
from stoicgen.inference.network import add_step
from stoicgen.inference.onnx_graph import ELEMENT_TYPES, Graph
from stoicgen.inference.session import Floats
from stoicgen.store.members import Member
from stoicgen.store.quantisation import TABLE, quantised
from stoicgen.store.specs import CharacterSpec
from stoicgen.text.alphabet import Alphabet
from stoicgen.text.features import REACH

LARGE_TABLE = 4_000_000  # numbers. Members tuned from the bundled ones have such tables, in 16 bits


def state_widths(members: list[Member[CharacterSpec]]) -> list[int]:
    """The parts of a row of the state: the symbols last read, then each layer's hidden state and cell."""
    return [REACH - 1, *(each.spec.units for each in members for _ in range(each.spec.layers * each.spec.states))]


def mixture_graph(members: list[Member[CharacterSpec]], weights: Floats, alphabet: Alphabet, voice: int) -> Graph:
    """Only the one voice is in it."""
    graph, widths = Graph(portable=True), state_widths(members)
    op, state_shape = graph.op, ("rows", sum(widths))
    symbols, state = graph.input("symbols", np.int32, ["rows"]), graph.input("state", np.float32, state_shape)
    earlier, *hidden = graph.node("Split", (state, np.array(widths, np.int64)), len(widths), {"axis": 1})
    newest = op("Cast", op("Unsqueeze", symbols, np.array([1], np.int64)), to=ELEMENT_TYPES["float32"])
    recent = op("Concat", newest, earlier, axis=1)
    features = add_features(graph, alphabet, op("Cast", recent, to=ELEMENT_TYPES["int64"]))

    weighted, next_state = [], [op("Gather", recent, np.arange(REACH - 1, dtype=np.int64), axis=1)]
    parts = iter(hidden)
    for member, weight in zip(members, weights, strict=True):
        own = [next(parts) for _ in range(member.spec.layers * member.spec.states)]
        in_voice = member.weights | {"voices": member.weights["voices"][[voice]]}
        if TABLE in in_voice and in_voice[TABLE].size > LARGE_TABLE:
            in_voice = quantised(in_voice)
        probabilities, after = add_step(graph, member.spec, in_voice, features, own)
        weighted.append(op("Mul", probabilities, np.array(weight, np.float32)))
        next_state += after
    graph.output(graph.rename(op("Sum", *weighted), "probabilities"), shape=("rows", len(alphabet)))
    graph.output(graph.rename(op("Concat", *next_state, axis=1), "next_state"), shape=state_shape)
    return graph
