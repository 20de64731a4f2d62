"""`generate --interactive`: the user has the last word in each round."""

import sys
from dataclasses import replace

from stoicgen.display.leaderboard import round_board
from stoicgen.display.terminal import console, write_line
from stoicgen.generation.ensemble import Ensemble
from stoicgen.generation.results import Round
from stoicgen.generation.settings import Settings

PROMPT = "Enter: the winner; 1-{last}: that one; b: back; q: finish; or type your own\n> "


def steer(ensemble: Ensemble, seed: str, sentences: int, random_seed: int | None, settings: Settings) -> str:
    """The text that was chosen. The end of the input finishes it, as q does."""
    chosen: list[tuple[str, str]] = []  # each round's separator and text
    rounds = None
    while len(chosen) < sentences:
        written = [text for _, text in chosen]
        rounds = rounds or ensemble.rounds(seed, None, random_seed=random_seed, settings=settings, written=written)
        round_ = next(rounds)
        random_seed = round_.random_seed
        settings = settings if settings.separate else replace(settings, voice=round_.voice)
        console().print("", round_board(len(chosen) + 1, round_, numbered=True))
        answer = _ask(round_)
        if answer == "q":
            break
        if answer == "b":
            del chosen[-1:]
        else:
            chosen.append((round_.separator, answer))
        if answer != round_.winner.text:
            rounds = None
    return "".join(separator + text for separator, text in chosen)


def _ask(round_: Round) -> str:
    """A text, "b" or "q"."""
    texts = {str(place): candidate.text for place, candidate in enumerate(round_.candidates, 1)}
    while True:
        console().print(PROMPT.format(last=len(texts)), end="", style="dim")
        answer = (sys.stdin.readline() or "q").strip() or "1"
        if answer in texts or not answer.isdigit():
            return texts.get(answer, answer.lower() if answer in ("B", "Q") else answer)
        write_line(f"there is no candidate {answer}")
