"""The files in which a folder of character models keeps what it knows of its corpus."""

import io
import json
from typing import Any

import numpy as np
from numpy.typing import NDArray

from stoicgen.store.folder import Folder
from stoicgen.store.manifest import CharacterManifest
from stoicgen.text.lexicon import Lexicon
from stoicgen.text.phrases import Phrases
from stoicgen.text.survey import Survey

LEXICON, PAIRS, RUNS = "lexicon.json", "pairs.npy", "runs.npy"


def read_survey(folder: Folder[CharacterManifest]) -> Survey:
    words = json.loads(folder.checked_file(LEXICON).read_bytes())
    pairs, runs = (np.load(folder.checked_file(name), mmap_mode="r") for name in (PAIRS, RUNS))
    lexicon = Lexicon(words["words"], words["counts"])
    return Survey(lexicon, Phrases(pairs, runs), folder.manifest.habits, words["foreign"])


def write_survey(folder: Folder[CharacterManifest], survey: Survey) -> None:
    words = {"words": survey.lexicon.words, "counts": survey.lexicon.counts, "foreign": survey.foreign_words}
    if folder.manifest.kind == "items" and not survey.habits.has_words:
        words = {"words": [], "counts": [], "foreign": {}}  # they would be the list itself, and nothing needs them
    lexicon = json.dumps(words, ensure_ascii=False, separators=(",", ":")).encode()
    folder.write_files({LEXICON: lexicon, PAIRS: _npy(survey.phrases.pairs), RUNS: _npy(survey.phrases.runs)})


def _npy(array: NDArray[Any]) -> bytes:
    buffer = io.BytesIO()
    np.save(buffer, array)
    return buffer.getvalue()
