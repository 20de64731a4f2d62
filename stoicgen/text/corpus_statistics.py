"""Counting a corpus's words and phrases, and noting its habits."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace
from itertools import count, zip_longest

import numpy as np
from numpy.typing import NDArray

from stoicgen.text.alphabet import CURLED
from stoicgen.text.kinds import Kind
from stoicgen.text.lexicon import Lexicon
from stoicgen.text.phrases import RUN, Hashes, Phrases, line_hash, run_hash
from stoicgen.text.units import UNITS
from stoicgen.text.words import WORD, fold, is_unspaced, word_hash, words_of

PIECE = 50_000  # characters handled at a time
SAMPLE_PIECES = 20
FOREIGN_SHARE = 0.06  # of another voice's rate
FOREIGN_EVIDENCE = 20  # uses of a word, below which a difference may be chance
UNSEEN_PAIRS = 0.15
ENGLISH = frozenset("the and of to that it with you was for".split())


@dataclass(frozen=True)
class StyleStatistics:
    """How a corpus is written. A unit is a sentence, a line or an item."""

    abbreviations: tuple[str, ...]
    short_words: int  # in a unit at the 25th percentile
    usual_words: int  # at the median
    long_characters: int  # in a unit at the 98th percentile
    unusual_quotes: str  # the straight marks if it mostly curls them, and the other way round
    capitalised: bool  # units seldom start with a small letter
    has_words: bool  # false for unspaced scripts and for lists of names, where a lexicon says nothing
    has_character_pairs: bool = False  # a list of names whose phrases count pairs of characters, not of words
    stanza_lines: tuple[int, ...] = ()  # in verse, the lengths of stanzas at evenly spaced percentiles


@dataclass(frozen=True)
class CorpusStatistics:
    lexicon: Lexicon
    phrases: Phrases
    habits: StyleStatistics
    foreign_words: dict[str, list[str]]  # by voice: words that it all but never uses, though another voice does
    # Uses in a million words, of the common words of the library that the members read before this corpus.
    library_rates: dict[str, int] = field(default_factory=dict)

    @property
    def is_english(self) -> bool:
        return sum(map(self.lexicon.count, ENGLISH)) > 0.09 * self.lexicon.total


def gather_statistics(texts: list[str], kind: Kind, voices: Sequence[str | None] = ()) -> CorpusStatistics:
    """`voices` has each text's, if it has one."""
    voiced = list(zip_longest(texts, voices))
    pieces = [(text, start, end) for text, _ in voiced for start, end in _pieces(text)]
    piece_voices = [voice for text, voice in voiced for _ in _pieces(text)]
    numbers: defaultdict[str, int] = defaultdict(count().__next__)
    streams, lines = [], []
    for text, start, end in pieces:
        streams.append(np.fromiter(map(numbers.__getitem__, words_of(text[start:end])), np.uint32))
        if kind != "prose":
            lines.append(np.fromiter(map(line_hash, text[start:end].split("\n")), np.uint32))
    stream = np.concatenate(streams)
    counts = np.bincount(stream, minlength=len(numbers)).tolist()
    words = sorted(numbers)
    lexicon = Lexicon(words, [counts[numbers[word]] for word in words])

    hashes = np.fromiter(map(word_hash, numbers), np.uint32)[stream]
    pairs = _counted_pairs(hashes)
    runs = sorted_set(np.concatenate([*lines, _runs(hashes[: 0 if kind == "items" else None], RUN)]))

    # Many small files are pieces too, so the sample is sized by characters.
    stride = sum(map(len, texts)) // (PIECE * SAMPLE_PIECES) + 1
    sample = "\n".join(text[start:end] for text, start, end in pieces[::stride])
    habits = _habits(sample, kind, lexicon)
    if kind == "items" and not habits.has_words:
        pairs = _counted_pairs(np.fromiter(map(word_hash, f"\n{sample}"), np.uint32))
        # By Good and Turing's estimate, a new name would seldom need a pair that the list lacks.
        habits = replace(habits, has_character_pairs=bool((pairs[1] == 1).sum() < UNSEEN_PAIRS * pairs[1].sum()))
    return CorpusStatistics(lexicon, Phrases(pairs, runs), habits, _foreign_words(list(numbers), streams, piece_voices))


def sorted_set(hashes: Hashes) -> Hashes:
    ordered = np.sort(hashes)  # many times faster than np.unique, which hashes
    return np.concatenate([ordered[:1], ordered[1:][ordered[1:] != ordered[:-1]]])


def _pieces(text: str) -> Iterator[tuple[int, int]]:
    start = 0
    while start < len(text):
        breaks = (text.find(mark, start + PIECE, start + 2 * PIECE) for mark in "\n ")
        end = next((found + 1 for found in breaks if found >= 0), start + 2 * PIECE)
        yield start, end
        start = end


def _counted_pairs(hashes: Hashes) -> Hashes:
    return np.stack(np.unique(_runs(hashes, 2), return_counts=True)).astype(np.uint32)


def _runs(hashes: Hashes, length: int) -> Hashes:
    total = max(0, len(hashes) - length + 1)
    return run_hash([hashes[offset : offset + total] for offset in range(length)])


def _foreign_words(words: list[str], streams: list[Hashes], voices: list[str | None]) -> dict[str, list[str]]:
    by_voice: defaultdict[str, list[Hashes]] = defaultdict(list)
    for stream, voice in zip(streams, voices, strict=True):
        if voice and len(stream):
            by_voice[voice].append(stream)

    def counts(voice: str) -> NDArray[np.int64]:
        return np.bincount(np.concatenate(by_voice[voice]), minlength=len(words))

    highest_rates = np.zeros(len(words))
    for own in map(counts, by_voice):
        np.maximum(highest_rates, (own >= FOREIGN_EVIDENCE) * own / own.sum(), out=highest_rates)
    foreign = {}
    for voice in by_voice:
        own = counts(voice)
        expected = highest_rates * own.sum()
        is_foreign = (expected >= FOREIGN_EVIDENCE) & (own < FOREIGN_SHARE * expected)
        foreign[voice] = sorted(words[number] for number in np.flatnonzero(is_foreign))
    return foreign


def _habits(sample: str, kind: Kind, lexicon: Lexicon) -> StyleStatistics:
    abbreviations = find_abbreviations(sample)
    units = UNITS[kind].split(sample, abbreviations)
    stanzas = [len(UNITS[kind].split(each, ())) for each in re.split(r"\n\s*\n", sample)] if kind == "verse" else []
    short, usual = np.percentile([len(WORD.findall(unit)) for unit in units], [25, 50])
    counted = list(zip(lexicon.words, lexicon.counts, strict=True))
    unspaced = sum(times for word, times in counted if is_unspaced(word[0]))
    rare = sum(times for _, times in counted if times <= 2)
    is_names = kind == "items" and (usual <= 1 or rare > 0.5 * lexicon.total)
    return StyleStatistics(
        abbreviations,
        short_words=int(short),
        usual_words=int(usual),
        long_characters=int(np.percentile([len(unit) for unit in units], 98)),
        unusual_quotes="".join(
            straight if sum(map(sample.count, curled)) > sample.count(straight) else curled
            for straight, curled in CURLED.items()
        ),
        capitalised=sum(unit[0].islower() for unit in units) < 0.2 * len(units),
        has_words=unspaced < lexicon.total / 2 and not is_names,
        stanza_lines=_percentiles([lines for lines in stanzas if lines > 1]),  # a line alone is a title
    )


def _percentiles(lengths: list[int]) -> tuple[int, ...]:
    return tuple(map(int, np.percentile(lengths, np.arange(5, 100, 10), method="nearest"))) if lengths else ()


def find_abbreviations(sample: str) -> tuple[str, ...]:
    """Short words that nearly always have a stop after them, in mid-paragraph."""
    folded = fold(sample)
    stopped = Counter(re.findall(r"\b([^\W\d_]{1,4})\. ", folded))
    anywhere = Counter(re.findall(r"\b[^\W\d_]{1,4}\b", folded))
    return tuple(sorted(word for word, times in stopped.items() if times >= 3 and times >= 0.85 * anywhere[word]))
