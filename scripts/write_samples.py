"""Print winning sentences, one a line, from several openings: the input for a judge of their quality."""

import argparse
from itertools import count

from stoicgen import Ensemble, Settings

OPENINGS = ["", "From", "Death", "When you", "A friend", "", "No one", "Why should", "Time", "Let us", "Fortune"]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--models", default="bundled")
    parser.add_argument("--effort", default="normal")
    parser.add_argument("--words", type=int, default=6150)
    parser.add_argument("--sentences", type=int, default=20, help="in each separate text")
    parser.add_argument("--random-seed", type=int, default=0, help="of the first text")
    arguments = parser.parse_args()

    ensemble, settings, words = Ensemble.load(arguments.models), Settings(arguments.effort), 0
    for number in count(arguments.random_seed):
        opening = OPENINGS[number % len(OPENINGS)]
        for round_ in ensemble.generate(opening, arguments.sentences, random_seed=number, settings=settings).rounds:
            print(round_.winner.text)
            words += len(round_.winner.text.split())
        if words >= arguments.words:
            return


if __name__ == "__main__":
    main()
