"""The files in which a folder of character models keeps what it knows of its corpus."""

import io
import json
from typing import Any

import numpy as np
from numpy.typing import NDArray

from stoicgen.store.folder import Folder
from stoicgen.store.manifest import CharacterManifest
from stoicgen.text.corpus_statistics import CorpusStatistics
from stoicgen.text.lexicon import Lexicon
from stoicgen.text.phrases import Phrases

LEXICON, PAIRS, RUNS = "lexicon.json", "pairs.npy", "runs.npy"


def read_statistics(folder: Folder[CharacterManifest]) -> CorpusStatistics:
    words = json.loads(folder.checked_file(LEXICON).read_bytes())
    pairs, runs = (np.load(folder.checked_file(name), mmap_mode="r") for name in (PAIRS, RUNS))
    lexicon, habits = Lexicon(words["words"], words["counts"]), folder.manifest.habits
    return CorpusStatistics(lexicon, Phrases(pairs, runs), habits, words["foreign"], words.get("library", {}))


def write_statistics(folder: Folder[CharacterManifest], statistics: CorpusStatistics) -> None:
    words = {
        "words": statistics.lexicon.words,
        "counts": statistics.lexicon.counts,
        "foreign": statistics.foreign_words,
        "library": statistics.library_rates,
    }
    if folder.manifest.kind == "items" and not statistics.habits.has_words:
        words = {"words": [], "counts": [], "foreign": {}}  # they would be the list itself, and nothing needs them
    lexicon = json.dumps(words, ensure_ascii=False, separators=(",", ":")).encode()
    folder.write_files({LEXICON: lexicon, PAIRS: _npy(statistics.phrases.pairs), RUNS: _npy(statistics.phrases.runs)})


def _npy(array: NDArray[Any]) -> bytes:
    buffer = io.BytesIO()
    np.save(buffer, array)
    return buffer.getvalue()
