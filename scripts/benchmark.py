"""Measure the figures of docs/performance.md. Use a quiet machine.

    python scripts/benchmark.py WORK_FOLDER [PART...]

STOICGEN_TEST_DATA names a folder with the saved sites under web/ and the test texts under text/.
A part may take other budgets, and multi30k another grid: shakespeare:1,3 or multi30k:40:lstm.
"""

import argparse
import os
import sys
from pathlib import Path

from benchmark_jury import jury
from benchmark_quality import bundled, halving, multi30k, names, shakespeare, stoics, tuning
from benchmark_sentences import sentences
from benchmark_speed import guide, kinds, reading, scale, scoring, training, writing
from measuring import DATA

SPEED = (writing, guide, training, reading, scoring, kinds, scale)
PARTS = {
    part.__name__: part
    for part in (*SPEED, shakespeare, halving, bundled, stoics, names, tuning, multi30k, jury, sentences)
}

if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("folder", type=Path)
    parser.add_argument("parts", nargs="*", metavar="PART", help=f"some of {', '.join(PARTS)}; by default, all")
    arguments = parser.parse_args()
    if not (DATA / "web").is_dir():
        sys.exit("skipped: STOICGEN_TEST_DATA does not name the folder of test data")
    arguments.folder.mkdir(exist_ok=True)
    os.chdir(arguments.folder)
    for part in arguments.parts or PARTS:
        name, *options = part.split(":")
        PARTS[name](*options)
