"""Reading the opening text that the user typed."""

from dataclasses import dataclass

import numpy as np

from stoicgen.errors import UsageError
from stoicgen.generation.proposals import Stage
from stoicgen.inference.panel import State
from stoicgen.inference.session import Floats
from stoicgen.scoring.inputs import Context
from stoicgen.store.manifest import CONSENSUS, CharacterManifest
from stoicgen.text.cleaning import normalise
from stoicgen.text.features import ANY_VOICE
from stoicgen.text.sentences import ends_sentence, split_sentences
from stoicgen.text.words import is_unspaced

REMEMBERED = 600  # characters of a seed that the members read; they recall no more than that
LONGEST_OPENING = 300


@dataclass(frozen=True)
class Start:
    """Where a round begins."""

    state: State  # of one row, which has read `before` and `opening`
    before: str
    opening: str  # the unfinished sentence that the round completes
    opening_probabilities: Floats  # (characters, members)


def lead_in(context: Context) -> str:
    """After a first newline, what else stands before the start of a text."""
    return "" if context.kind == "items" else "\n"


def gap_after(text: str) -> str:
    """What parts a finished sentence from the next."""
    return "" if not text or text[-1].isspace() or any(map(is_unspaced, text[-2:])) else " "


def as_corpus_has_it(stage: Stage, typed: str) -> str:
    """With the corpus's own quotation marks, and lookalikes for characters that it lacks."""
    return stage.panel.alphabet.adapt(normalise(typed), stage.context.corpus.habits.unusual_quotes)


def read_seed(stage: Stage, manifest: CharacterManifest, seed: str) -> tuple[Start, str, str | None]:
    """The first round's start, the gap that the seed needs after it, and the voice.

    With no voice asked for, one is drawn by its share of the corpus and by how well it fits the seed.
    """
    panel, context, voice = stage.panel, stage.context, stage.settings.voice
    if voice is not None and voice not in manifest.voices:
        known = f"expected {', '.join(manifest.voices)}" if manifest.voices else "train with --voices to get some"
        raise UsageError(f'these models have no voice "{voice}"; {known}')
    text = as_corpus_has_it(stage, seed[-REMEMBERED:])
    opening = _unfinished(text, context)
    gap = "" if opening or context.kind != "prose" else gap_after(text)
    if context.kind == "items":
        text = opening

    voices: list[str | None] = [voice] if voice or not manifest.voices else [*manifest.voices]
    rows = [manifest.voices.index(each) + 1 if each else ANY_VOICE for each in voices]
    state, probabilities = panel.read(panel.start(rows), lead_in(context) + text + gap)
    shares = [sum(work.characters for work in manifest.works if work.voice == each) + 1 for each in voices]
    fits = np.log(shares) + np.log(probabilities[len(lead_in(context)) :] @ stage.contestants[CONSENSUS]).sum(axis=0)
    running = np.exp(fits - fits.max()).cumsum()
    row = int(np.searchsorted(running, stage.random.random() * running[-1]))
    seen = probabilities[len(probabilities) - len(opening) :, row]
    return Start(state.row(row), text[: len(text) - len(opening)], opening, seen), gap, voices[row]


def _unfinished(text: str, context: Context) -> str:
    opening = text.rpartition("\n")[2]
    if context.kind == "prose":
        abbreviations = context.corpus.habits.abbreviations
        last = [*split_sentences(opening, abbreviations)][-1:]
        is_finished = not last or ends_sentence(last[0], abbreviations)
        opening = "" if is_finished else opening[opening.rindex(last[0]) :]
    return opening[-LONGEST_OPENING:]
