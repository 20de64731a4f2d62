"""An ensemble of trained members: it writes, scores and measures text."""

import secrets
import threading
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from functools import cache
from itertools import islice
from os import PathLike
from pathlib import Path
from typing import TYPE_CHECKING, Self

import numpy as np

from stoicgen import limits
from stoicgen.errors import UsageError, WishError
from stoicgen.generation import penalties
from stoicgen.generation.constraints import Constraints
from stoicgen.generation.lexicon_mask import LexiconMask
from stoicgen.generation.prompt import read_seed, voice_index
from stoicgen.generation.results import Evaluation, Generation, Inspection, Round, Surprisal
from stoicgen.generation.rounds import running_text, separate_texts
from stoicgen.generation.settings import Settings
from stoicgen.generation.state import GenerationState
from stoicgen.inference.ensemble_network import EnsembleNetwork
from stoicgen.inference.reading import read_apart, read_running_text
from stoicgen.inference.session import Floats
from stoicgen.notebook import html_table
from stoicgen.scoring.inputs import Context, Scorer, Sentence
from stoicgen.scoring.jury import GUIDE, Jury, Score
from stoicgen.store.folder import Folder
from stoicgen.store.manifest import CONSENSUS, CharacterManifest
from stoicgen.store.members import load_members
from stoicgen.store.runs import BUNDLED, open_models
from stoicgen.store.statistics_files import read_statistics
from stoicgen.text.alphabet import UNKNOWN, Alphabet
from stoicgen.text.cleaning import normalise
from stoicgen.text.lanes import line_spans

if TYPE_CHECKING:
    from stoicgen.generation.guide import Guide

LONGEST_INSPECTED = 20_000  # characters
UNKNOWN_BITS = 20  # to say which character it was


class Ensemble:
    def __init__(self, folder: Folder[CharacterManifest], members: Sequence[str] | None, jury: Jury) -> None:
        self.path: Path = folder.path
        self.manifest: CharacterManifest = folder.manifest
        self.jury = jury
        self._corpus = read_statistics(folder)
        active, self._mixture = load_members(folder, members)
        alphabet = Alphabet(self.manifest.alphabet)
        self._network = EnsembleNetwork(active, alphabet)
        lexicon, has_words = self._corpus.lexicon, self._corpus.habits.has_words
        self._mask = cache(lambda invent: LexiconMask(alphabet, lexicon, may_invent=invent or not has_words))
        self._guides: dict[str, Guide] = {}
        self._loading = threading.Lock()

    @classmethod
    def load(
        cls,
        path: str | PathLike[str] = BUNDLED,
        *,
        members: Sequence[str] | None = None,
        scorers: Mapping[str, Scorer] | None = None,
        weights: Mapping[str, float] | None = None,
    ) -> Self:
        """Load a models folder. `scorers` adds to the built-in ones, and `weights` changes any one's say."""
        return cls(open_models(path), members, Jury(scorers or {}, weights or {}))

    @property
    def members(self) -> list[str]:
        return list(self._network.names)

    def generate(
        self, seed: str = "", sentences: int = 5, *, random_seed: int | None = None, settings: Settings = Settings()
    ) -> Generation:
        """Write so many sentences, lines or items, beginning with the seed.

        If they run out, the `WishError` has those that were found as its `found`.
        """
        rounds: list[Round] = []
        try:
            rounds.extend(self.rounds(seed, sentences, random_seed=random_seed, settings=settings))
        except WishError as error:
            error.found = Generation(rounds) if rounds else None  # type: ignore[attr-defined]
            raise
        return Generation(rounds)

    def rounds(
        self,
        seed: str = "",
        sentences: int | None = 5,
        *,
        random_seed: int | None = None,
        settings: Settings = Settings(),
        written: Sequence[str] = (),
    ) -> Iterator[Round]:
        """Each round as soon as it is decided. With `sentences=None`, they never end.

        The rounds follow those in `written`: each a winner, another candidate or your own, and the first with its seed.
        """
        if isinstance(written, str):
            raise UsageError(
                "written is one string; pass a list with a sentence for each round, or pass it as the seed"
            )
        if written and not written[0].startswith(seed) and self.manifest.kind != "items" and not settings.separate:
            seed = ""  # it was edited away
        if sentences is not None and sentences < 1:
            raise UsageError(f"sentences is {sentences}; expected 1 or more")
        number = secrets.randbelow(2**32) if random_seed is None else random_seed
        if number < 0:
            raise UsageError(f"the random seed is {number}; expected 0 or more")
        context = self._context()
        guide = self.load_guide(settings.guide_model) if settings.is_guided else None
        topic_words = guide.prompt.topic_words(settings.topic.strip()) if guide and settings.topic else frozenset()
        run = GenerationState(
            self._network,
            self._contestants(with_consensus=settings.effort != "sample"),
            self._mixture,
            self._mask(settings.invent),
            self.jury,
            context,
            settings,
            Constraints(settings, context, self._network.alphabet, topic_words),
            penalties.GUIDED if guide else penalties.UNGUIDED,
            guide,
            number,
            np.random.default_rng(number),
        )
        prompts = read_seed(run, self.manifest, seed)
        contest = running_text if context.unit.follows_on and not settings.separate else separate_texts
        if not written or contest is separate_texts:
            run.constraints.check_opening(prompts[0][0].opening)
        return islice(contest(run, prompts, written), sentences)

    def load_guide(self, name: str | None = None, on_download: Callable[[int, int], None] | None = None) -> "Guide":
        """Guided calls do this themselves. Call it first to follow a download, in bytes done and in all."""
        from stoicgen.generation.guide import Guide
        from stoicgen.pretrained.model import DEFAULT_MODEL, LanguageModel

        if self._context().is_names:
            raise UsageError("a guide chooses among words, and these models make up names; leave out the guide")
        name = name or DEFAULT_MODEL
        with self._loading:
            if name not in self._guides:
                model = LanguageModel.load(name, on_download)
                self._guides[name] = Guide(model, self._network, self._context())
            return self._guides[name]

    def score(self, sentences: Iterable[str], guide: bool = False, guide_model: str | None = None) -> list[Score]:
        """Score each sentence, line or item on its own. With a guide, its opinion joins the jury."""
        typed = [sentences] if isinstance(sentences, str) else list(sentences)
        texts = [normalise(text).replace("\n", " ").strip() for text in typed]
        for number, text in enumerate(texts, 1):
            if len(text) > limits.SENTENCE_CHARACTERS:
                limit = limits.SENTENCE_CHARACTERS
                raise UsageError(f"line {number} is over {limit:,} characters long; give one sentence a line")
        if not texts:
            return []
        context, alphabet = self._context(), self._network.alphabet
        lead = len(context.unit.lead_in)
        whole = "".join(f"{context.unit.lead_in}{text}\n" for text in texts)
        symbols = alphabet.encode(alphabet.adapt(whole, self.manifest.habits.unusual_quotes))
        lengths = np.array([len(text) for text in texts])
        starts = np.cumsum(lengths + lead + 1) - lengths - 1
        # A line or an item is also charged for ending where it does.
        ends = starts + np.maximum(1, lengths + len(context.unit.terminator))
        found = read_apart(self._network, symbols, starts, ends, warm_up=lead)
        read = [Sentence(text, -np.log2(seen @ self._mixture)) for text, seen in zip(texts, found, strict=True)]
        if guide or guide_model:
            return self.jury.with_scorer(GUIDE, self.load_guide(guide_model).reading("")).score(read, context)
        return self.jury.score(read, context)

    def evaluate(self, text: str) -> Evaluation:
        """Bits a character, charging every one. Items are each read from a blank state, with their ends."""
        if not text:
            raise UsageError("there is no text to evaluate")
        network = self._network
        if self.manifest.kind == "items":
            symbols = network.alphabet.encode(text.removesuffix("\n") + "\n")
            pieces: Iterable[Floats] = [np.concatenate(read_apart(network, symbols, *line_spans(symbols), 0))]
        else:
            symbols = network.alphabet.encode(text)
            pieces = read_running_text(network, symbols)
        bits = np.full(len(network.names) + 1, float(UNKNOWN_BITS * np.count_nonzero(symbols == UNKNOWN)))
        for seen in pieces:
            bits -= np.log2(np.column_stack([seen @ self._mixture, seen])).sum(axis=0, dtype=np.float64)
        together, *apart = (bits / len(symbols)).tolist()
        return Evaluation(len(symbols), together, dict(zip(network.names, apart, strict=True)))

    def inspect(self, text: str, voice: str | None = None) -> Inspection:
        """How much each character surprised the members, and what each contestant expects after the last."""
        if len(text) > LONGEST_INSPECTED:
            raise UsageError(f"the text has {len(text):,} characters; inspect up to {LONGEST_INSPECTED:,} at a time")
        network, text = self._network, normalise(text)
        start, _ = network.read(network.start([voice_index(self.manifest, voice)]), self._context().unit.lead_in)
        adapted = network.alphabet.adapt(text, self.manifest.habits.unusual_quotes)
        state, seen = network.read(start, adapted)
        bits = -np.log2(seen[:, 0] @ self._mixture) + UNKNOWN_BITS * (network.alphabet.encode(adapted) == UNKNOWN)
        expected = {}
        for name, weights in self._contestants(with_consensus=True).items():
            chances = dict(zip(network.alphabet.characters, (weights @ state.probabilities[0]).tolist(), strict=True))
            del chances[network.alphabet.characters[UNKNOWN]]
            expected[name] = dict(sorted(chances.items(), key=lambda pair: -pair[1]))
        return Inspection(list(map(Surprisal, text, bits.tolist())), expected)

    def __repr__(self) -> str:
        return f"<Ensemble of {', '.join(self.members)}, trained on {self.manifest.corpus}>"

    def _repr_html_(self) -> str:
        members = (member for member in self.manifest.best_first if member.name in self.members)
        rows = ([m.name, m.spec.cell, m.spec.layers, m.spec.units, m.bits, m.mixture_weight] for m in members)
        return html_table(["member", "cell", "layers", "units", "held-out bits a character", "weight"], rows)

    def _contestants(self, with_consensus: bool) -> dict[str, Floats]:
        names = self._network.names
        own = dict(zip(names, np.eye(len(names), dtype=np.float32), strict=True))
        return own | {CONSENSUS: self._mixture} if with_consensus and len(names) > 1 else own

    def _context(self) -> Context:
        return Context(self.manifest.kind, self._corpus, max(0.05, self.manifest.bits or 2))
