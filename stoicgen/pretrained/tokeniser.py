"""Text to tokens and back, for pieces that will be joined end to end."""

from collections.abc import Sequence
from functools import lru_cache
from pathlib import Path

from tokenizers import Tokenizer

from stoicgen.pretrained.checkpoint import reading

REMEMBERED = 50_000


class Tokeniser:
    def __init__(self, path: Path) -> None:
        with reading(path):
            self._compiled = Tokenizer.from_file(path).compile()
        self.size = self._compiled.get_vocab_size()
        # SentencePiece puts a space before every text. A line break, which it never merges, takes that space instead.
        adds_space = self._compiled.decode_tokens(self._encode("a")) != ["a"]
        self._lead = "\n" if adds_space else ""
        self._lead_tokens = self._encode(self._lead)
        self.tokens = lru_cache(REMEMBERED)(self._tokens)

    def decode(self, tokens: Sequence[int]) -> str:
        return self._compiled.decode([*self._lead_tokens, *map(int, tokens)]).removeprefix(self._lead)

    def _tokens(self, text: str) -> tuple[int, ...]:
        return tuple(self._encode(self._lead + text)[len(self._lead_tokens) :])

    def _encode(self, text: str) -> list[int]:
        encoding = self._compiled.encode(
            text.encode(errors="replace").decode(),  # a lone surrogate, from a command line in another encoding
            add_special_tokens=False,
            encode_special_tokens=True,
            padding=None,
            truncation=None,
        )
        return list(encoding.ids)
