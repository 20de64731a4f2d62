"""Train the ensemble that ships in the package: on the library, and then on the Stoics.

    stoicgen scrape all --out stoics
    python scripts/train_bundled.py books stoics models/bundle

Books of scripts/library.tsv that the first folder lacks are scraped into it. The same command resumes.
"""

import argparse
import re
import shutil
from collections import Counter
from contextlib import closing
from dataclasses import replace
from pathlib import Path

import numpy as np
from blocks import bundled_part, hold_out
from library import excerpts, read_library

from stoicgen import Corpus, Ensemble, Grid, Trainer, bundled
from stoicgen.display.training import LiveTraining
from stoicgen.store.folder import Folder
from stoicgen.store.quantisation import quantised
from stoicgen.store.statistics_files import write_statistics
from stoicgen.text.corpus_statistics import gather_statistics
from stoicgen.text.phrases import SKETCH, Phrases
from stoicgen.text.words import words_of

EXCERPTS = 1_200_000  # characters of the library that are read again beside the Stoics
COMMON_WORDS = 3000
NOT_WORD = re.compile(r"[^aio]|[ivx]{2,}|chapter|de|re|st")  # from headings, and pieces of names


def train(corpus: Corpus, grid: str, start_from: str | Path, out: Path) -> None:
    with closing(LiveTraining()) as live:
        Trainer(corpus, Grid.read(Path(__file__).with_name(grid)), start_from=start_from).train(out, watcher=live)


def meet_stoics(library: Corpus, stoics: Corpus, base: Path, out: Path) -> None:
    train(replace(stoics, works=stoics.works + excerpts(library, EXCERPTS), name="stoics"), "stoics.yaml", base, out)


def package(run: Path, library: Corpus, stoics: Corpus, out: Path) -> None:
    """With 8-bit tables, and the Stoics' lexicon and phrases. Of the library, only a sketch and its common words."""
    trained = Folder.open(run)
    own = gather_statistics([work.text for work in stoics.works], stoics.kind, [work.voice for work in stoics.works])
    runs = gather_statistics([work.text for work in library.works], "prose").phrases.runs
    phrases = Phrases(own.phrases.pairs, np.union1d(own.phrases.runs, runs[runs < SKETCH]))
    own = replace(own, phrases=phrases, library_rates=common_words(library))
    shutil.rmtree(out, ignore_errors=True)
    out.mkdir()
    folder = Folder(out, trained.manifest.model_copy(update={"habits": own.habits}, deep=True))
    write_statistics(folder, own)
    for member in trained.manifest.members:
        folder.write_weights(member, quantised(trained.read_weights(member)))
    folder.write_manifest()


def common_words(library: Corpus) -> dict[str, int]:
    """Uses in a million words of the median book, so that no one book's people or subject count."""
    counts = [Counter(words_of(work.text)) for work in library.works]
    sizes = np.array([each.total() for each in counts])
    books = Counter(word for each in counts for word in each)
    widespread = [word for word, found in books.items() if found > len(counts) / 2]
    rates = {word: round(1e6 * np.median([each[word] for each in counts] / sizes)) for word in widespread}
    real = [word for word in rates if not NOT_WORD.fullmatch(word)]
    return {word: rates[word] for word in sorted(real, key=lambda word: -rates[word])[:COMMON_WORDS]}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    for name in ("books", "stoics", "runs"):
        parser.add_argument(name, type=Path)
    parser.add_argument("--mirror", help="as for `stoicgen scrape`")
    arguments = parser.parse_args()

    library = read_library(arguments.books, arguments.mirror)
    stoics, parts = hold_out(Corpus.read(arguments.stoics), bundled_part)
    train(library, "library.yaml", "scratch", arguments.runs / "library")
    meet_stoics(library, stoics, arguments.runs / "library", arguments.runs / "stoics")
    package(arguments.runs / "stoics", library, stoics, bundled.MODELS)
    size = sum(path.stat().st_size for path in bundled.MODELS.iterdir())
    print(f"{size / 1e6:.1f} MB;", Ensemble.load().evaluate(parts["test"]))


if __name__ == "__main__":
    main()
