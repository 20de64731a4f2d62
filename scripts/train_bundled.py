"""Train the ensemble that ships in the package.

    stoicgen scrape all --out stoics
    python scripts/train_bundled.py stoics models/bundled

The same command resumes. When the run is whole, it is copied into the package, less its checkpoints.
"""

import argparse
import shutil
from contextlib import closing
from pathlib import Path

from blocks import bundled_part, hold_out

from stoicgen import Corpus, Ensemble, Grid, Trainer, bundled
from stoicgen.display.training import LiveTraining


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("corpus", type=Path)
    parser.add_argument("run", type=Path)
    arguments = parser.parse_args()

    corpus, parts = hold_out(Corpus.read(arguments.corpus), bundled_part)
    grid = Grid.read(Path(__file__).with_name("bundled.yaml"))
    with closing(LiveTraining()) as live:
        Trainer(corpus, grid, start_from="scratch").train(arguments.run, watcher=live)
    shutil.rmtree(bundled.MODELS, ignore_errors=True)
    shutil.copytree(arguments.run, bundled.MODELS, ignore=shutil.ignore_patterns("*.checkpoint", ".*"))
    size = sum(path.stat().st_size for path in bundled.MODELS.iterdir())
    print(f"{size / 1e6:.1f} MB;", Ensemble.load().evaluate(parts["test"]))


if __name__ == "__main__":
    main()
