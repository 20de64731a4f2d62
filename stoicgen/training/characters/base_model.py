"""Starting from a base model rather than from scratch. `default_base` is the policy, and sizing.py has its settings."""

import math
from collections import Counter
from dataclasses import replace
from os import PathLike

import numpy as np

from stoicgen.errors import GridError, ModelsError
from stoicgen.store.folder import Arrays, Folder
from stoicgen.store.manifest import CharacterManifest, MemberRecord
from stoicgen.store.runs import BUNDLED, open_models
from stoicgen.store.specs import ARCHITECTURE, CharacterSpec
from stoicgen.store.statistics_files import read_statistics
from stoicgen.text.alphabet import UNKNOWN, Alphabet
from stoicgen.text.corpus import Corpus
from stoicgen.text.corpus_statistics import CorpusStatistics, sorted_set
from stoicgen.text.lexicon import Lexicon
from stoicgen.text.phrases import Phrases
from stoicgen.training.grid import Grid, GridMember

LARGEST_TUNED = 5_000_000  # characters. The largest size at which fine-tuning has been measured against scratch
FEW_WORDS = 10_000  # a shorter text is joined by the common words of so many words of English
OWN_WORD = 2  # uses that are added to each of its own words, so that none counts as rare
NEW_SYMBOL_BIAS = -4  # a new character starts as unlikely, but within reach


def default_base(corpus: Corpus, statistics: CorpusStatistics, grid: Grid) -> Folder[CharacterManifest] | None:
    """What a new run starts from when the user doesn't say."""
    is_suited = corpus.characters <= LARGEST_TUNED and corpus.kind != "items" and statistics.is_english
    if not is_suited or not _is_default(grid):
        return None
    base = open_models(BUNDLED)
    # Text that it has already read would make the validation figures meaningless.
    return None if read_statistics(base).phrases.has_read(statistics.phrases) else base


def with_base(statistics: CorpusStatistics, base: Folder[CharacterManifest]) -> CorpusStatistics:
    """A fine-tuned member could recite either corpus, and can write more words than a short English text has."""
    inherited, lexicon = read_statistics(base), statistics.lexicon
    runs = sorted_set(np.concatenate([statistics.phrases.runs, inherited.phrases.runs]))
    rates = inherited.library_rates if statistics.is_english else {}
    if rates and lexicon.total < FEW_WORDS:
        counts = Counter({word: math.ceil(rate * FEW_WORDS / 1e6) for word, rate in rates.items()})
        counts.update({word: count + OWN_WORD for word, count in zip(lexicon.words, lexicon.counts, strict=True)})
        lexicon = Lexicon(sorted(counts), [counts[word] for word in sorted(counts)])
    return replace(statistics, lexicon=lexicon, phrases=Phrases(statistics.phrases.pairs, runs), library_rates=rates)


def open_base(path: str | PathLike[str]) -> Folder[CharacterManifest]:
    base = open_models(path)
    if not base.manifest.usable_members:
        raise ModelsError(f"{base.path} has no trained member to start from; finish training it first")
    return base


def members_to_tune(base_members: list[MemberRecord[CharacterSpec]], grid: Grid) -> list[GridMember]:
    """The base model's members, under the grid's training settings. A grid may also pick some by name."""
    shapes = {each.name: each.spec.model_dump(include=set(ARCHITECTURE)) for each in base_members}
    first = grid.members[0]
    is_picked = first.is_named and first.name in shapes
    if _is_default(grid):
        members = [GridMember(name, {}, first.key) for name in shapes]
    elif len(grid.members) == 1 and not set(first.settings) & set(ARCHITECTURE) and not is_picked:
        members = [replace(first, name=name) for name in shapes]
    else:
        members = list(grid.members)
    for member in members:
        if member.name not in shapes:
            known = ", ".join(shapes)
            raise GridError(
                f'{grid.source}: {member.key}.name is "{member.name}"; to fine-tune, expected one of {known}'
            )
        for key, value in shapes[member.name].items():
            if member.settings.get(key, value) != value:
                raise GridError(f"{grid.source}: {member.key}.{key} can't change in fine-tuning; it is {value}")
    return [replace(member, settings=member.settings | shapes[member.name]) for member in members]


def initial_weights(base: Folder[CharacterManifest], name: str, alphabet: Alphabet, voices: list[str]) -> Arrays:
    """A member's weights, grown to a longer alphabet and given other voices."""
    manifest = base.manifest
    weights = base.read_weights(next(member for member in manifest.members if member.name == name))
    old = Alphabet(manifest.alphabet)
    # A new character starts as its lookalike, if it has one.
    sources = old.encode(old.adapt(alphabet.characters))
    strangers = [symbol for symbol in range(len(old), len(alphabet)) if sources[symbol] == UNKNOWN]
    rows = [0, *(manifest.voices.index(voice) + 1 if voice in manifest.voices else 0 for voice in voices)]
    grown = weights | {
        "symbols": weights["symbols"][sources],
        "head.kernel": weights["head.kernel"][:, sources],
        "head.bias": weights["head.bias"][sources],
        "voices": weights["voices"][rows],
    }
    grown["symbols"][strangers] = np.random.default_rng(0).normal(size=grown["symbols"][strangers].shape)
    grown["head.kernel"][:, strangers] = 0
    grown["head.bias"][strangers] = NEW_SYMBOL_BIAS
    return grown


def _is_default(grid: Grid) -> bool:
    return grid.members == Grid.read().members
