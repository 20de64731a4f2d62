"""Scores, with the reason for each part."""

from rich.console import Group
from rich.padding import Padding
from rich.text import Text

from stoicgen.display.leaderboard import parts_line
from stoicgen.display.terminal import printable
from stoicgen.scoring.jury import Score

MEANINGS = {
    "punctuation": "an ending, balanced quotes and brackets, spacing",
    "repetition": "no telling word pair comes twice",
    "vocabulary": "real words of the corpus",
    "fluency": "likelihood under the members; 0.5 is usual for the corpus",
    "coherence": "words that are likelier together than apart",
    "novelty": "nothing copied from the corpus",
    "substance": "words that say something, however few",
    "guide": "likelihood under the pretrained guide",
    "topic": "a word of the topic",
    "grammar": "nothing that LanguageTool objects to",
}


def explained(score: Score) -> Group:
    sentence = Text(printable(score.text))
    reasons = []
    for name, faults in score.faults.items():
        for fault in faults:
            if fault.end - fault.start < len(score.text):  # or it would hide the rest
                sentence.stylize("underline red", fault.start, fault.end)
            words = score.text[fault.start : fault.end]
            shown = words if len(words) <= 50 else f"{words[:24]}…{words[-24:]}"
            reasons.append(Text(printable(f'{name}: "{shown}" {fault.note}'), "yellow"))
    parts = parts_line(score.parts)
    headline = Text.assemble((f"{score.score:.3f}  ", "bold cyan"), sentence)
    return Group(headline, Padding(Group(parts, *reasons), (0, 0, 0, 7), expand=False))


def legend(weights: dict[str, float]) -> Text:
    total = sum(weights.values()) or 1
    lines = (f"{name:12}{weight / total:4.0%}  {MEANINGS.get(name, '')}" for name, weight in weights.items())
    return Text(
        "\n".join(["", "Each part runs from 0 to 1, and has this weight in their geometric mean:", *lines]), "dim"
    )
