"""Starting from trained models rather than from scratch."""

from dataclasses import replace
from os import PathLike

import numpy as np

from stoicgen.errors import GridError, ModelsError
from stoicgen.store.folder import Arrays, Folder
from stoicgen.store.manifest import CharacterManifest
from stoicgen.store.runs import BUNDLED, open_models
from stoicgen.store.specs import ARCHITECTURE
from stoicgen.store.survey_files import read_survey
from stoicgen.text.alphabet import UNKNOWN, Alphabet
from stoicgen.text.corpus import Corpus
from stoicgen.text.survey import Survey
from stoicgen.training.grid import Grid, GridMember

SCRATCH = "scratch"
SMALL_CORPUS = 300_000  # characters
NEW_SYMBOL_BIAS = -4  # a new character starts as unlikely, but within reach


def choose_origin(
    asked: str | PathLike[str] | None, corpus: Corpus, survey: Survey, grid: Grid
) -> Folder[CharacterManifest] | None:
    if asked == SCRATCH:
        return None
    if asked is not None:
        origin = open_models(asked)
        if not origin.manifest.usable_members:
            raise ModelsError(f"{origin.path} has no trained member to start from; finish training it first")
        return origin
    if corpus.characters > SMALL_CORPUS or corpus.kind == "items" or not survey.is_english or not _is_default(grid):
        return None
    origin = open_models(BUNDLED)
    # Text that it has already read would make the validation figures meaningless.
    known = read_survey(origin).phrases.runs
    runs = survey.phrases.runs
    return None if np.mean(known.take(np.searchsorted(known, runs), mode="clip") == runs) > 0.3 else origin


def members_to_tune(origin: Folder[CharacterManifest], grid: Grid) -> list[GridMember]:
    """The origin's members, under the grid's training settings. A grid may also pick some by name."""
    shapes = {each.name: each.spec.model_dump(include=set(ARCHITECTURE)) for each in origin.manifest.usable_members}
    first = grid.members[0]
    if _is_default(grid):
        members = [GridMember(name, {}, first.key) for name in shapes]
    elif len(grid.members) == 1 and not set(first.settings) & set(ARCHITECTURE) and first.name not in shapes:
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


def initial_weights(origin: Folder[CharacterManifest], name: str, alphabet: Alphabet, voices: list[str]) -> Arrays:
    """A member's weights, grown to a longer alphabet and given other voices."""
    manifest = origin.manifest
    weights = origin.read_weights(next(member for member in manifest.members if member.name == name))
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
