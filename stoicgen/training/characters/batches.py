"""A member's training batches. Each is a function of its step alone, so that resuming repeats nothing."""

from dataclasses import dataclass
from functools import lru_cache

import numpy as np
from numpy.typing import NDArray

from stoicgen.store.specs import CharacterSpec
from stoicgen.text.alphabet import Symbols
from stoicgen.text.features import ANY_VOICE, REACH, VOICE, Features, Featuriser
from stoicgen.text.lanes import Positions, line_spans
from stoicgen.training.characters.dataset import Dataset

VOICELESS_SHARE = 0.25  # of lanes, so that a member also copes without being told the voice
RESET_EVERY = 3  # steps between clearing one lane's state, so that a member also copes with a cold start


@dataclass(frozen=True)
class Batch:
    features: Features  # (batch, window, COLUMNS)
    targets: NDArray[np.int32]  # (batch, window)
    carried: NDArray[np.float32]  # (batch, 1): 1 where a lane keeps its state


class Batches:
    def __init__(self, dataset: Dataset, spec: CharacterSpec) -> None:
        chosen = dataset.chosen(spec.works)
        self._spec = spec
        self._is_items = dataset.kind == "items"
        self._featuriser = Featuriser(dataset.alphabet)
        self._symbols = dataset.symbols_of(spec.works)
        self._work_ends = np.cumsum(dataset.work_sizes[chosen])
        self._work_voices = dataset.work_voices[chosen]
        self._epoch = lru_cache(maxsize=1)(self._shuffled)
        self.steps_per_epoch = len(self._symbols) / (spec.batch * spec.window)

    def at(self, step: int) -> Batch:
        spec = self._spec
        lanes = np.arange(spec.batch)
        carried = np.zeros((spec.batch, 1), np.float32)
        if spec.carry_state and not self._is_items:
            symbols, origins = self._symbols, None
            offset = np.random.default_rng(spec.random_seed).integers(len(symbols))
            starts = (offset + lanes * len(symbols) // spec.batch + step * spec.window) % len(symbols)
            carried[:, 0] = lanes * RESET_EVERY != step % (spec.batch * RESET_EVERY + 64)
        else:
            epoch, within = divmod(step, max(1, int(self.steps_per_epoch)))
            symbols, windows, origins = self._epoch(epoch)
            starts = windows.take(within * spec.batch + lanes, mode="wrap")
        positions = (starts[:, None] + np.arange(-REACH, spec.window)) % len(symbols)
        cut = symbols[positions]
        features = self._featuriser.along(cut[:, :-1], ANY_VOICE)

        sources = positions[:, REACH:] if origins is None else origins[positions[:, REACH:]]
        told = np.random.default_rng([spec.random_seed, step // 16]).random((spec.batch, 1)) >= VOICELESS_SHARE
        features[:, :, VOICE] = self._work_voices[np.searchsorted(self._work_ends, sources, side="right")] * told
        return Batch(features, cut[:, REACH:].astype(np.int32), carried)

    def _shuffled(self, epoch: int) -> tuple[Symbols, Positions, NDArray[np.int32] | None]:
        """An epoch's text, where its windows start, and where each of its symbols stood in the corpus."""
        random = np.random.default_rng([self._spec.random_seed, epoch, 1])
        window = self._spec.window
        if not self._is_items:
            windows = np.arange(0, len(self._symbols), window) + random.integers(window)
            return self._symbols, random.permutation(windows), None
        starts, ends = line_spans(self._symbols)
        order = random.permutation(len(starts))
        lengths = (ends - starts)[order]
        new_starts = np.cumsum(lengths) - lengths
        origins = np.repeat((starts[order] - new_starts).astype(np.int32), lengths)
        origins += np.arange(len(origins), dtype=np.int32)
        # Each window starts at an item, from a blank state, as generation will.
        first_items = np.searchsorted(new_starts, np.arange(0, len(origins), window), side="right") - 1
        return self._symbols[origins], new_starts[first_items], origins
