"""The contest for items. They don't follow on from each other, so they are drawn in batches and wait their turn."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import count

from stoicgen.generation.judging import Entry, best_first, judge
from stoicgen.generation.proposals import Proposal, Stage
from stoicgen.generation.results import Candidate
from stoicgen.generation.sampling import sample
from stoicgen.generation.seeds import Start
from stoicgen.scoring.novelty import copies_line
from stoicgen.text.words import words_of

BATCH = 512
FRUITLESS = 15_000  # items drawn in a row with none fit to show, before giving up


def items(stage: Stage, start: Start, seed: str, written: Sequence[str]) -> Iterator[tuple[str, list[Candidate]]]:
    """Each round's separator, and its candidates with the best first. Every item starts with the seed's last line."""
    names = stage.panel.names if stage.settings.effort == "sample" else list(stage.contestants)
    queues: dict[str, list[Entry]] = {name: [] for name in names}
    earlier_lines, newline, typed = seed.rpartition("\n")
    batch = 8 * len(names)
    stage = stage.in_round(len(written))
    stage.wishes.note_said("\n".join(written))
    for number in count(len(written)):
        drawn = 0
        # Where new items are scarce, a round goes ahead with those who have one.
        while len(entries := _heads(stage, start, queues)) < (1 if drawn > BATCH else len(names)):
            if drawn > FRUITLESS:
                raise stage.wishes.unmet(f"item after {number:,}" if number else "item")
            needy = [name for name in names if len(queues[name]) < batch / len(names) / 2]
            proposals = sample(stage, start.state, start.opening, needy * (batch // len(needy)))
            for entry in judge(stage, [each for each in proposals if _is_fit(stage, start, each)], start, typed):
                queues[entry[1].contestant].append(entry)
            drawn += len(proposals)
            batch = max(batch, min(2 * batch, BATCH))
        candidates = [candidate for candidate, _ in entries]
        if number == 0:
            candidates = [replace(each, text=earlier_lines + newline + each.text) for each in candidates]
        yield "\n" if number else "", candidates
        stage.wishes.note_said(start.opening + entries[0][1].added)
        if len(entries) > 1:
            queues[entries[-1][1].contestant].pop()  # the worst goes too; the rest stand again


def _heads(stage: Stage, start: Start, queues: dict[str, list[Entry]]) -> list[Entry]:
    for queue in queues.values():
        while queue and stage.wishes.was_said(start.opening + queue[-1][1].added):
            queue.pop()
    return best_first([queue[-1] for queue in queues.values() if queue])


def _is_fit(stage: Stage, start: Start, proposal: Proposal) -> bool:
    text, corpus = start.opening + proposal.added, stage.context.corpus
    if not text.strip() or copies_line(text, 0, stage.context) or not stage.wishes.allow(text):
        return False
    is_held = corpus.habits.has_words and not stage.settings.invent and stage.settings.effort != "sample"
    return not is_held or all(word in corpus.lexicon for word in set(words_of(text)) - set(words_of(start.opening)))
