"""Text to token numbers and back, for one side of a translator."""

import io
import json
import math
from collections import Counter
from collections.abc import Sequence
from typing import Literal

import numpy as np
import sentencepiece
from numpy.typing import NDArray

from stoicgen.store.specs import Tokens
from stoicgen.translation.words import join_words, split_words, without_accents

Side = Literal["source", "target"]
PADDING, UNKNOWN, START, END = range(4)
SPECIAL = ["<pad>", "<unk>", "<s>", "</s>"]
# Subwords, over the square root of the characters. Each of the target's costs time at every step.
PIECES = {"source": 3.5, "target": 2.2}
MOST_PIECES, MOST_WORDS = 16_000, 30_000
MOST_SENTENCES = 200_000  # that subwords are learned from


class Tokeniser:
    def __init__(self, tokens: Tokens, side: Side, model: bytes) -> None:
        """The model is SentencePiece's for subwords, and otherwise a JSON list of the tokens."""
        self.model = model
        self._tokens, self._side = tokens, side
        self._pieces = sentencepiece.SentencePieceProcessor(model_proto=model) if tokens.unit == "subwords" else None
        self.names: list[str] = (
            self._pieces.id_to_piece(list(range(len(self._pieces)))) if self._pieces else json.loads(model)
        )
        self._numbers = {name: number for number, name in enumerate(self.names)}

    def __len__(self) -> int:
        return len(self.names)

    def encode(self, sentences: Sequence[str]) -> list[list[int]]:
        """Each ends with END."""
        prepared = _prepared(sentences, self._tokens)
        if self._pieces:
            return [[*numbers, END] for numbers in self._pieces.encode(prepared, num_threads=1)]
        cut = (_cut(sentence, self._tokens, self._side) for sentence in prepared)
        return [[*(self._numbers.get(token, UNKNOWN) for token in tokens), END] for tokens in cut]

    def decode(self, numbers: Sequence[int]) -> str:
        names = [self.names[number] for number in numbers if number >= len(SPECIAL)]
        text = join_words(names) if self._tokens.unit == "words" else "".join(names)
        return " ".join((text.replace("▁", " ") if self._pieces else text).split())

    def labels(self, numbers: Sequence[int]) -> list[str]:
        """Tokens as people would write them."""
        return [self.decode([number]) or (SPECIAL[number] if number < len(SPECIAL) else "␣") for number in numbers]


def learn_tokeniser(sentences: Sequence[str], tokens: Tokens, side: Side) -> Tokeniser:
    prepared = _prepared(sentences, tokens)
    if tokens.unit == "subwords":
        return Tokeniser(tokens, side, _learn_subwords(prepared, tokens.vocabulary, side))
    counts = Counter(token for sentence in prepared for token in _cut(sentence, tokens, side))
    commonest = counts.most_common((tokens.vocabulary or MOST_WORDS) - len(SPECIAL))
    names = SPECIAL + [token for token, count in commonest if count >= tokens.min_count]
    return Tokeniser(tokens, side, json.dumps(names, ensure_ascii=False).encode())


def _prepared(sentences: Sequence[str], tokens: Tokens) -> list[str]:
    return list(map(without_accents, sentences) if tokens.fold else sentences)


def _cut(sentence: str, tokens: Tokens, side: Side) -> list[str]:
    return split_words(sentence, with_glue=side == "target") if tokens.unit == "words" else list(sentence)


def _learn_subwords(sentences: list[str], vocabulary: int | None, side: Side) -> bytes:
    sample = sentences[:: len(sentences) // MOST_SENTENCES + 1]
    text = "".join(sample)
    wanted = vocabulary or min(MOST_PIECES, int(PIECES[side] * math.sqrt(len(text))))
    model = io.BytesIO()
    sentencepiece.SentencePieceTrainer.train(
        sentence_iterator=iter(sample),
        model_writer=model,
        model_type="bpe",
        vocab_size=max(wanted, len(set(text)) + len(SPECIAL) + 1),
        hard_vocab_limit=False,
        character_coverage=1.0,
        normalization_rule_name="identity",
        max_sentence_length=1 << 20,
        pad_id=PADDING,
        unk_id=UNKNOWN,
        bos_id=START,
        eos_id=END,
        minloglevel=2,
    )
    return model.getvalue()


def padded(sentences: Sequence[Sequence[int] | NDArray[np.int32]]) -> NDArray[np.int32]:
    """(sentences, the most tokens)"""
    table = np.full((len(sentences), max(map(len, sentences))), PADDING, np.int32)
    for row, tokens in zip(table, sentences, strict=True):
        row[: len(tokens)] = tokens
    return table
