"""Texts that share their beginnings, as a tree.

Each node holds the keys and values of its own tokens, and never changes. A batch attends to its parents' ancestors and
to nothing else, a branch that the caller drops is freed, and threads share nothing that they could spoil.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field

import numpy as np
from numpy.typing import ArrayLike, NDArray

from stoicgen.errors import GuideError
from stoicgen.inference.session import Floats
from stoicgen.pretrained.network import Network
from stoicgen.pretrained.vocabulary import Prediction, Vocabulary

BATCH_TOKENS = 256  # more is no faster, and attention takes memory by the square


@dataclass(frozen=True, eq=False)
class Node:
    tokens: tuple[int, ...]
    log_probability: float  # of its own tokens, given its parent, in nats
    length: int  # the tokens from the start of the text to its end
    parent: "Node | None" = field(repr=False)
    vocabulary: Vocabulary = field(repr=False)
    cache: Floats = field(repr=False)
    prediction: Prediction = field(repr=False)

    def next_log_probability(self, token: int) -> float:
        return self.vocabulary.log_probability(self.prediction, token)

    def next_log_probabilities(self, tokens: ArrayLike) -> Floats:
        return self.vocabulary.log_probabilities(self.prediction, tokens)


Continuation = tuple[Node, Sequence[int]]


def start(network: Network, vocabulary: Vocabulary) -> Node:
    [prediction] = vocabulary.predict(network.first_hidden[None])
    return Node((network.config.first_token,), 0, 1, None, vocabulary, network.first_cache, prediction)


def extend(network: Network, continuations: Sequence[Continuation]) -> list[Node]:
    longest = max((parent.length + len(tokens) for parent, tokens in continuations), default=0)
    if longest > network.config.context:
        raise GuideError(f"the guide reads at most {network.config.context:,} tokens, and this text has {longest:,}")
    return [node for batch in _batches(continuations) for node in _run(network, batch)]


def _batches(continuations: Sequence[Continuation]) -> Iterator[list[Continuation]]:
    batch: list[Continuation] = []
    size = 0
    for parent, tokens in continuations:
        if batch and (size + len(tokens) > BATCH_TOKENS or parent.vocabulary is not batch[0][0].vocabulary):
            yield batch
            batch, size = [], 0
        batch.append((parent, tokens))
        size += len(tokens)
    if batch:
        yield batch


def _run(network: Network, batch: list[Continuation]) -> list[Node]:
    if len(batch[0][1]) > BATCH_TOKENS:
        return [_run_in_pieces(network, *batch[0])]
    # A row is a token after a node or after another row, so continuations that begin alike share rows.
    rows: dict[tuple[Node | int, int], int] = {}
    paths, positions = [], {}
    for parent, tokens in batch:
        path: list[int] = []
        for position, token in enumerate(tokens, parent.length):
            path.append(rows.setdefault((path[-1] if path else parent, token), len(rows)))
            positions[path[-1]] = position
        paths.append(path)

    ancestors = _ancestors([parent for parent, _ in batch])
    past = np.concatenate([node.cache for node in ancestors], axis=2)
    visible = _visible(ancestors, [before for before, _ in rows])
    vocabulary, cache, predictions = batch[0][0].vocabulary, past[:, :, :0], []
    if rows:
        cache, hidden = network.run([token for _, token in rows], list(positions.values()), past, visible)
        predictions = vocabulary.predict(hidden)

    nodes = []
    for (parent, tokens), path in zip(batch, paths, strict=True):
        steps = [parent.prediction, *(predictions[row] for row in path)]
        total = sum(map(vocabulary.log_probability, steps, tokens))
        own = cache.take(np.array(path, np.intp), axis=2)
        nodes.append(Node(tuple(tokens), total, parent.length + len(tokens), parent, vocabulary, own, steps[-1]))
    return nodes


def _run_in_pieces(network: Network, parent: Node, tokens: Sequence[int]) -> Node:
    pieces = [parent]
    for begin in range(0, len(tokens), BATCH_TOKENS):
        pieces += _run(network, [(pieces[-1], tokens[begin : begin + BATCH_TOKENS])])
    total, last = sum(piece.log_probability for piece in pieces[1:]), pieces[-1]
    cache = np.concatenate([piece.cache for piece in pieces[1:]], axis=2)
    return Node(tuple(tokens), total, last.length, parent, parent.vocabulary, cache, last.prediction)


def _ancestors(nodes: list[Node]) -> list[Node]:
    """The nodes and all above them, each once, and after its parent."""
    found: dict[Node, None] = {}
    for leaf in nodes:
        line = []
        node: Node | None = leaf
        while node is not None and node not in found:
            line.append(node)
            node = node.parent
        found |= dict.fromkeys(reversed(line))
    return list(found)


def _visible(ancestors: list[Node], befores: list[Node | int]) -> NDArray[np.bool_]:
    """For each row, given what it follows, the past tokens and the rows that it may attend to."""
    entries: list[tuple[Node | int, Node | int | None, int]]
    entries = [(node, node.parent, len(node.tokens)) for node in ancestors]
    entries += [(row, before, 1) for row, before in enumerate(befores)]
    lines = {entry: line for line, (entry, _, _) in enumerate(entries)}
    visible, column = np.zeros((len(entries), sum(size for _, _, size in entries)), bool), 0
    for line, (_, before, size) in enumerate(entries):
        if before is not None:
            visible[line] = visible[lines[before]]
        visible[line, column : column + size] = True
        column += size
    return visible[len(ancestors) :]
