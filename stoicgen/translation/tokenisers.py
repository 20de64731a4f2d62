"""Text to token numbers and back, for one side of a translator."""

import io
import json
import math
from collections import Counter
from collections.abc import Container, Sequence
from functools import cached_property
from typing import Literal

import numpy as np
import sentencepiece
from numpy.typing import NDArray

from stoicgen.store.specs import Tokens
from stoicgen.text.words import WORD, fold, is_unspaced
from stoicgen.translation.words import GLUE, join_words, split_words, without_accents

Side = Literal["source", "target"]
PADDING, UNKNOWN, START, END = range(4)
SPECIAL = ["<pad>", "<unk>", "<s>", "</s>"]
BLANK = "\0"
# Subwords, over the square root of the characters. Each of the target's costs time at every step.
PIECES = {"source": 3.5, "target": 2.2}
MOST_PIECES, MOST_WORDS = 16_000, 30_000
MOST_SENTENCES = 200_000  # that subwords are learned from


class Tokeniser:
    def __init__(self, tokens: Tokens, side: Side, model: bytes) -> None:
        """The model is SentencePiece's for subwords, and otherwise a JSON list of the tokens."""
        self.model, self.unit = model, tokens.unit
        self._tokens, self._side = tokens, side
        self._pieces = sentencepiece.SentencePieceProcessor(model_proto=model) if tokens.unit == "subwords" else None
        self.names: list[str] = (
            self._pieces.id_to_piece(list(range(len(self._pieces)))) if self._pieces else json.loads(model)
        )
        self._numbers = {name: number for number, name in enumerate(self.names)}

    def __len__(self) -> int:
        return len(self.names)

    def __contains__(self, piece: str) -> bool:
        return piece in self._numbers or piece in self.words

    def encode(self, sentences: Sequence[str]) -> list[list[int]]:
        """Each ends with END."""
        prepared = _prepared(sentences, self._tokens)
        if self._pieces:
            return [[*numbers, END] for numbers in self._pieces.encode(prepared, num_threads=1)]
        cut = (_cut(sentence, self._tokens, self._side) for sentence in prepared)
        return [[*(self._numbers.get(token, UNKNOWN) for token in tokens), END] for tokens in cut]

    def decode(self, numbers: Sequence[int], blanks: Container[int] = ()) -> str:
        """The tokens at the places in `blanks` are written as BLANK."""
        names = [
            self.names[number].replace(self.decode([number]), BLANK) if at in blanks else self.names[number]
            for at, number in enumerate(numbers)
            if number >= len(SPECIAL)
        ]
        text = join_words(names) if self.unit == "words" else "".join(names)
        return " ".join((text.replace("▁", " ") if self._pieces else text).split())

    def labels(self, numbers: Sequence[int]) -> list[str]:
        """Tokens as people would write them."""
        return [self.decode([number]) or (SPECIAL[number] if number < len(SPECIAL) else "␣") for number in numbers]

    def word_starts(self, numbers: Sequence[int]) -> list[int]:
        """The places of the tokens that don't go on with a word. Each character counts as a word."""
        names = [self.names[number] for number in numbers]
        goes_on = [each[0].isalpha() and not is_unspaced(each[0]) and self.unit == "subwords" for each in names]
        return [at for at in range(len(names)) if not (at and goes_on[at])]

    @cached_property
    def words(self) -> dict[str, int]:
        """The tokens that can stand alone, the commonest first."""
        tokens = list(enumerate(self.names))[len(SPECIAL) :]
        if self._pieces:
            return {name[1:]: number for number, name in tokens if name.startswith("▁")}
        return {name: number for number, name in tokens if GLUE not in name}

    @cached_property
    def mean_length(self) -> float:
        """Of a token, in characters."""
        return sum(len(name.lstrip("▁")) for name in self.names[len(SPECIAL) :]) / (len(self) - len(SPECIAL))

    @cached_property
    def language(self) -> str | None:
        """German or English, where the tokens show it."""
        if self.has_word("eine", "nicht") or "ß" in self:
            return "de"
        return "en" if self.has_word("with", "you") else None

    def has_word(self, *spellings: str) -> bool:
        return any(spelling in self.words for spelling in spellings)

    def count_unknown(self, text: str) -> int:
        """Characters that no token holds, or that folding drops."""
        if self._characters.issuperset(text):
            return 0
        read = _prepared(list(fold(text) if self.unit == "words" else text), self._tokens)
        return sum(character not in self._characters for character in read)

    def unknown_words(self, text: str) -> list[str]:
        """Those that are read, wholly or in part, as the unknown token."""
        if UNKNOWN not in self.encode([text])[0]:
            return []
        words = WORD.findall(text)
        return [word for word, numbers in zip(words, self.encode(words), strict=True) if UNKNOWN in numbers]

    @cached_property
    def _characters(self) -> frozenset[str]:
        return frozenset("".join(self.names[len(SPECIAL) :]))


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
