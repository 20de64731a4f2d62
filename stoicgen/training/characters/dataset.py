"""A corpus as symbols, split into training and validation text. All of a run's members share one."""

from dataclasses import dataclass
from typing import Self

import numpy as np

from stoicgen.errors import CorpusError
from stoicgen.text.alphabet import UNKNOWN, Alphabet, Symbols
from stoicgen.text.corpus import Corpus
from stoicgen.text.features import ANY_VOICE
from stoicgen.text.kinds import Kind
from stoicgen.text.lanes import Lanes, Positions, line_spans

VALIDATION_SHARE = 0.025
VALIDATION_RANGE = (2_000, 48_000)  # characters: enough to rank members, and quick to read
BLOCK = 400
WARM_UP = 48
LONGEST_ITEM = 1_000  # of a longer one, only the start validates
LEAST_CHARACTERS = {"prose": 2_000, "verse": 2_000, "items": 500}


@dataclass(frozen=True)
class Dataset:
    kind: Kind
    alphabet: Alphabet
    voices: int
    work_names: list[str]
    work_voices: Positions
    training: Symbols  # of all works, end to end
    work_sizes: Positions  # in it
    validation: Lanes
    validation_works: Positions  # for each lane

    @classmethod
    def of(cls, corpus: Corpus, alphabet: Alphabet, voices: list[str]) -> Self:
        gap = "" if corpus.kind == "items" else "\n"
        works = [alphabet.encode(work.text + gap) for work in corpus.works]
        work_ends = np.cumsum([len(work) for work in works])
        symbols = np.concatenate(works)
        del works
        starts, ends = _held_out(symbols, corpus.kind)
        warm_up = 0 if corpus.kind == "items" else WARM_UP
        validation = Lanes.cut(symbols, starts, np.minimum(ends, starts + LONGEST_ITEM), warm_up)

        kept = np.ones(len(symbols), bool)
        for start, end in zip(starts, ends, strict=True):
            kept[start:end] = False
        _mark_unknown(symbols, alphabet)
        return cls(
            corpus.kind,
            alphabet,
            len(voices),
            [work.name for work in corpus.works],
            np.array([voices.index(work.voice) + 1 if work.voice in voices else ANY_VOICE for work in corpus.works]),
            symbols[kept],
            np.array([np.count_nonzero(part) for part in np.split(kept, work_ends[:-1])]),
            validation,
            np.searchsorted(work_ends, starts, side="right"),
        )

    def chosen(self, works: tuple[str, ...] | None) -> list[int]:
        return [index for index, name in enumerate(self.work_names) if works is None or name in works]

    def characters(self, works: tuple[str, ...] | None = None) -> int:
        return int(self.work_sizes[self.chosen(works)].sum())

    def symbols_of(self, works: tuple[str, ...] | None) -> Symbols:
        if works is None:
            return self.training  # with no copy, which counts on a large corpus
        parts = np.split(self.training, np.cumsum(self.work_sizes)[:-1])
        return np.concatenate([parts[index] for index in self.chosen(works)])


def check_size(corpus: Corpus) -> None:
    if corpus.characters < (least := LEAST_CHARACTERS[corpus.kind]):
        raise CorpusError(
            f"the text has {corpus.characters:,} characters, too few to learn from; "
            f"it needs at least {least:,}, and does far better with {least * 10:,}"
        )


def _held_out(symbols: Symbols, kind: Kind) -> tuple[Positions, Positions]:
    """Blocks, or whole items, evenly spaced through the corpus."""
    size = min(np.clip(VALIDATION_SHARE * len(symbols), *VALIDATION_RANGE), 0.15 * len(symbols))
    if kind == "items":
        starts, ends = line_spans(symbols)
    else:
        block = int(min(BLOCK, size // 12))
        starts = np.arange(len(symbols) // block) * block
        ends = starts + block
    count = max(1, round(len(starts) * size / len(symbols)))
    chosen = ((np.arange(count) + 0.5) * len(starts) / count).astype(int)
    return starts[chosen], ends[chosen]


def _mark_unknown(symbols: Symbols, alphabet: Alphabet) -> None:
    """Characters seen once stand in for those never seen, so that the unknown symbol is learned too."""
    chunks = np.array_split(symbols, len(symbols) // (1 << 22) + 1)
    once = sum(np.bincount(chunk, minlength=len(alphabet)) for chunk in chunks) == 1
    for chunk in chunks:
        chunk[np.asarray(once)[chunk]] = UNKNOWN
