"""Reading the opening text that the user typed."""

from dataclasses import dataclass

import numpy as np

from stoicgen.errors import UsageError
from stoicgen.generation.state import GenerationState
from stoicgen.inference.ensemble_network import State
from stoicgen.inference.session import Floats
from stoicgen.store.manifest import CharacterManifest
from stoicgen.text.cleaning import normalise
from stoicgen.text.features import ANY_VOICE

REMEMBERED = 600  # characters of a seed that the members read; they recall no more than that
LONGEST_OPENING = 300


@dataclass(frozen=True)
class Prompt:
    """Where a round begins."""

    state: State  # of one row, which has read `before` and `opening`
    voice: str | None
    before: str
    opening: str = ""  # the unfinished unit that the round completes
    opening_probabilities: Floats | None = None  # (characters, members)
    typed: str = ""  # what each candidate's text starts with: the seed, exactly


def as_corpus_has_it(run: GenerationState, typed: str) -> str:
    """With the corpus's own quotation marks, and lookalikes for characters that it lacks."""
    return run.network.alphabet.adapt(normalise(typed), run.context.corpus.habits.unusual_quotes)


def voice_index(manifest: CharacterManifest, voice: str | None) -> int:
    if voice is not None and voice not in manifest.voices:
        known = f"expected {', '.join(manifest.voices)}" if manifest.voices else "train with --voices to get some"
        raise UsageError(f'these models have no voice "{voice}"; {known}')
    return ANY_VOICE if voice is None else manifest.voices.index(voice) + 1


def read_seed(run: GenerationState, manifest: CharacterManifest, seed: str) -> list[tuple[Prompt, float]]:
    """A prompt for each voice that may be used, with its chance: by its share of the corpus and fit to the seed."""
    network, unit, voice = run.network, run.context.unit, run.settings.voice
    text = as_corpus_has_it(run, seed[-REMEMBERED:])
    opening = unit.unfinished(text, run.context.corpus.habits.abbreviations)[-LONGEST_OPENING:]
    gap = "" if opening else unit.gap_after(text)
    text = text + gap if unit.follows_on else opening

    voices: list[str | None] = [voice] if voice is not None or not manifest.voices else [*manifest.voices]
    rows = [voice_index(manifest, each) for each in voices]
    state, probabilities = network.read(network.start(rows), unit.lead_in + text)
    shares = [sum(work.characters for work in manifest.works if work.voice == each) + 1 for each in voices]
    fits = np.log(shares) + np.log(probabilities[len(unit.lead_in) :] @ run.mixture).sum(axis=0)
    chances = np.exp(fits - np.logaddexp.reduce(fits))
    before, seen = text[: len(text) - len(opening)], probabilities[len(probabilities) - len(opening) :]
    return [
        (Prompt(state.take([row]), each, before, opening, seen[:, row], seed + gap), chances[row])
        for row, each in enumerate(voices)
    ]
