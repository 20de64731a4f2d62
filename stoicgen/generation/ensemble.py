"""An ensemble of trained members: it writes, scores and measures text."""

import secrets
from collections.abc import Iterable, Iterator, Mapping, Sequence
from functools import cache
from itertools import islice
from os import PathLike
from pathlib import Path
from typing import Self

import numpy as np

from stoicgen import limits
from stoicgen.errors import UsageError
from stoicgen.generation.contest import running_text
from stoicgen.generation.items import items
from stoicgen.generation.proposals import Stage
from stoicgen.generation.results import Evaluation, Generation, Round
from stoicgen.generation.seeds import lead_in, read_seed
from stoicgen.generation.settings import Settings
from stoicgen.generation.spelling import Speller
from stoicgen.generation.wishes import Wishes
from stoicgen.inference.panel import Panel
from stoicgen.inference.reading import read_apart, read_running_text
from stoicgen.inference.session import Floats
from stoicgen.scoring.inputs import Context, Scorer, Sentence
from stoicgen.scoring.jury import Jury, Score
from stoicgen.store.folder import Folder
from stoicgen.store.manifest import CONSENSUS, CharacterManifest
from stoicgen.store.runs import BUNDLED, open_models
from stoicgen.store.survey_files import read_survey
from stoicgen.store.team import load_team
from stoicgen.text.alphabet import UNKNOWN, Alphabet
from stoicgen.text.cleaning import normalise
from stoicgen.text.lanes import line_spans

UNKNOWN_BITS = 20  # to say which character it was


class Ensemble:
    def __init__(self, folder: Folder[CharacterManifest], members: Sequence[str] | None, jury: Jury) -> None:
        self.path: Path = folder.path
        self.manifest: CharacterManifest = folder.manifest
        self.jury = jury
        self._corpus = read_survey(folder)
        team, self._mixture = load_team(folder, members)
        alphabet = Alphabet(self.manifest.alphabet)
        self._panel = Panel(team, alphabet)
        lexicon, has_words = self._corpus.lexicon, self._corpus.habits.has_words
        self._speller = cache(lambda invent: Speller(alphabet, lexicon, may_invent=invent or not has_words))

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
        return list(self._panel.names)

    def generate(
        self, seed: str = "", sentences: int = 5, *, random_seed: int | None = None, settings: Settings = Settings()
    ) -> Generation:
        """Write so many sentences, lines or items, beginning with the seed."""
        return Generation(list(self.rounds(seed, sentences, random_seed=random_seed, settings=settings)))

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
        if written and not written[0].startswith(seed) and self.manifest.kind != "items":
            seed = ""  # it was edited away
        if sentences is not None and sentences < 1:
            raise UsageError(f"sentences is {sentences}; expected 1 or more")
        number = secrets.randbelow(2**32) if random_seed is None else random_seed
        if number < 0:
            raise UsageError(f"the random seed is {number}; expected 0 or more")
        context, panel = self._context(), self._panel
        stage = Stage(
            panel,
            self._speller(settings.invent),
            dict(zip(panel.names, np.eye(len(panel.names), dtype=np.float32), strict=True))
            | {CONSENSUS: self._mixture},
            self.jury,
            context,
            settings,
            Wishes(settings, context, panel.alphabet),
            np.random.default_rng(number),
            number,
        )
        start, gap, voice = read_seed(stage, self.manifest, seed)
        stage.wishes.keep_to(voice)
        if not written:
            stage.wishes.check_opening(start.opening)
        contest = items if context.kind == "items" else running_text
        decided = islice(contest(stage, start, seed + gap, written), sentences)
        return (Round(candidates, separator, voice, number) for separator, candidates in decided)

    def score(self, sentences: Iterable[str]) -> list[Score]:
        """Score each sentence, line or item on its own."""
        typed = [sentences] if isinstance(sentences, str) else list(sentences)
        texts = [normalise(text).replace("\n", " ").strip() for text in typed]
        for number, text in enumerate(texts, 1):
            if len(text) > limits.SENTENCE_CHARACTERS:
                limit = limits.SENTENCE_CHARACTERS
                raise UsageError(f"line {number} is over {limit:,} characters long; give one sentence a line")
        if not texts:
            return []
        context, alphabet = self._context(), self._panel.alphabet
        lead = len(lead_in(context))
        whole = "".join(f"{lead_in(context)}{text}\n" for text in texts)
        symbols = alphabet.encode(alphabet.adapt(whole, self.manifest.habits.unusual_quotes))
        lengths = np.array([len(text) for text in texts])
        starts = np.cumsum(lengths + lead + 1) - lengths - 1
        # A line or an item is also charged for ending where it does.
        ends = starts + np.maximum(1, lengths + (context.kind != "prose"))
        found = read_apart(self._panel, symbols, starts, ends, warm_up=lead)
        read = [Sentence(text, -np.log2(seen @ self._mixture)) for text, seen in zip(texts, found, strict=True)]
        return self.jury.score(read, context)

    def evaluate(self, text: str) -> Evaluation:
        """Bits a character, charging every one. Items are each read from a blank state, with their ends."""
        if not text:
            raise UsageError("there is no text to evaluate")
        panel = self._panel
        if self.manifest.kind == "items":
            symbols = panel.alphabet.encode(text.removesuffix("\n") + "\n")
            pieces: Iterable[Floats] = [np.concatenate(read_apart(panel, symbols, *line_spans(symbols), 0))]
        else:
            symbols = panel.alphabet.encode(text)
            pieces = read_running_text(panel, symbols)
        bits = np.full(len(panel.names) + 1, float(UNKNOWN_BITS * np.count_nonzero(symbols == UNKNOWN)))
        for seen in pieces:
            bits -= np.log2(np.column_stack([seen @ self._mixture, seen])).sum(axis=0, dtype=np.float64)
        together, *apart = (bits / len(symbols)).tolist()
        return Evaluation(len(symbols), together, dict(zip(panel.names, apart, strict=True)))

    def _context(self) -> Context:
        return Context(self.manifest.kind, self._corpus, max(0.05, self.manifest.bits or 2))
