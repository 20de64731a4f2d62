"""The pretrained language model, as the rest of the project sees it. One may be used by many threads at once."""

from collections.abc import Iterable, Sequence
from functools import cached_property, partial
from pathlib import Path

from stoicgen.errors import GuideError
from stoicgen.pretrained import tree
from stoicgen.pretrained.checkpoint import TOKENISER, Checkpoint, card_languages
from stoicgen.pretrained.conversion import load_converted
from stoicgen.pretrained.hub import OnDownload, model_folder
from stoicgen.pretrained.network import Network, enough_memory
from stoicgen.pretrained.tokeniser import Tokeniser
from stoicgen.pretrained.tree import Continuation, Node
from stoicgen.pretrained.vocabulary import Vocabulary

DEFAULT_MODEL = "HuggingFaceTB/SmolLM2-135M"


class LanguageModel:
    def __init__(self, checkpoint: Checkpoint) -> None:
        self.name = checkpoint.name
        self.languages = card_languages(checkpoint.folder)
        self.context = checkpoint.config.context  # the most tokens in a text, with the model's own first token
        self._checkpoint = checkpoint
        self._tokeniser = Tokeniser(checkpoint.folder / TOKENISER)
        if self._tokeniser.size > checkpoint.config.vocabulary_size:
            raise GuideError(f"the {TOKENISER} of {self.name} has more tokens than its weights have")
        self._network = load_converted(checkpoint, partial(Network, checkpoint))
        self._head = self._network.embedding if checkpoint.config.tied else checkpoint.head()

    @classmethod
    def load(cls, name_or_folder: str | Path = DEFAULT_MODEL, on_download: OnDownload | None = None) -> "LanguageModel":
        """If files must be downloaded, `on_download(done, total)` is told of their bytes, first with none done."""
        folder = model_folder(name_or_folder, on_download)
        with enough_memory():
            return cls(Checkpoint(folder, str(name_or_folder)))

    def tokens(self, text: str) -> list[int]:
        """Never a special token, even if the text spells one."""
        return list(self._tokeniser.tokens(text))

    def decode(self, tokens: Sequence[int]) -> str:
        return self._tokeniser.decode(tokens)

    @cached_property
    def token_texts(self) -> list[str]:
        """By token. A special token's is empty, and part of a character is U+FFFD."""
        return [self.decode([token]) for token in range(self._tokeniser.size)]

    def vocabulary(self, tokens: Iterable[int] | None = None) -> Vocabulary:
        """The head for just these tokens, or for all. It takes a moment to make, so keep it."""
        return self._whole_vocabulary if tokens is None else self._vocabulary(tokens)

    def read(self, tokens: Sequence[int], vocabulary: Vocabulary | None = None) -> Node:
        """The root of a new tree: the model's first token, and then these."""
        with enough_memory():
            return self.extend([(tree.start(self._network, vocabulary or self._whole_vocabulary), tokens)])[0]

    def extend(self, continuations: Iterable[Continuation]) -> list[Node]:
        """A child for each pair of a node and tokens, run together. Any node can be extended, any number of times."""
        with enough_memory():
            return tree.extend(self._network, list(continuations))

    @cached_property
    def _whole_vocabulary(self) -> Vocabulary:
        return self._vocabulary(None)

    def _vocabulary(self, tokens: Iterable[int] | None) -> Vocabulary:
        with enough_memory(), self._checkpoint.computing():
            return Vocabulary(self._head, self._checkpoint.config.vocabulary_size, tokens)
