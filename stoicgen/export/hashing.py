"""What `Featuriser.at` computes, as ONNX operators."""

import numpy as np
from numpy.typing import NDArray

from stoicgen.inference.onnx_graph import ELEMENT_TYPES, Graph
from stoicgen.text.alphabet import BOUNDARY, Alphabet
from stoicgen.text.features import ANY_VOICE, MULTIPLIERS, ORDERS, REACH, SALTS, Featuriser

LOW_BITS = 33  # which the hash drops


def add_features(graph: Graph, alphabet: Alphabet, recent: str) -> str:
    """recent (rows, REACH) int64 symbols, the newest first -> (rows, COLUMNS) int32, in no voice."""
    op, featuriser = graph.op, Featuriser(alphabet)

    def before_first(stops: str, exclusive: int) -> str:
        seen = op("CumSum", stops, _int64(1), exclusive=exclusive)
        return op("Cast", op("Equal", seen, _int64(0)), to=ELEMENT_TYPES["int64"])

    boundaries = op("Cast", op("Equal", recent, _int64(BOUNDARY)), to=ELEMENT_TYPES["int64"])
    in_line = op("Mul", op("Gather", _int64(featuriser.codes), recent), before_first(boundaries, exclusive=1))
    # The newest symbol always counts: it may be the mark that ends the word.
    outside_word = op("Mul", op("Gather", _int64(~featuriser.in_word), recent), _int64(np.arange(REACH) > 0))
    in_word = op("Mul", in_line, before_first(outside_word, exclusive=0))

    symbol = op("Gather", recent, _int64([0]), axis=1)
    voice = op("Add", op("Mul", symbol, _int64(0)), _int64(ANY_VOICE))
    hashes = _hashes(graph, in_line, ORDERS[:-1], SALTS[:-1]), _hashes(graph, in_word, ORDERS[-1:] - 1, SALTS[-1:])
    return op("Cast", op("Concat", symbol, voice, *hashes, axis=1), to=ELEMENT_TYPES["int32"])


def _hashes(graph: Graph, codes: str, lengths: NDArray[np.integer], salts: NDArray[np.integer]) -> str:
    """codes (rows, REACH) -> (rows, lengths).

    The hash is the top of a sum modulo 2**64, and ONNX doesn't say that integers wrap round. So the multipliers' high
    and low bits are summed apart, which can't overflow.
    """
    multipliers = (MULTIPLIERS * MULTIPLIERS[0])[:, None] * (np.arange(REACH)[:, None] < lengths)
    halves = zip(divmod(multipliers, 1 << LOW_BITS), divmod(salts * MULTIPLIERS[0], 1 << LOW_BITS), strict=True)
    high, low = (graph.op("Add", graph.op("MatMul", codes, _int64(part)), _int64(salt)) for part, salt in halves)
    carry = graph.op("Div", low, _int64(1 << LOW_BITS))
    return graph.op("Mod", graph.op("Add", high, carry), _int64(1 << 64 - LOW_BITS))


def _int64(values: object) -> NDArray[np.int64]:
    return np.asarray(values).astype(np.int64)
