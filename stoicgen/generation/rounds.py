"""The contest: contestants propose, the jury scores, and the winner is fed back."""

from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from functools import lru_cache
from itertools import count
from typing import TYPE_CHECKING

import numpy as np

from stoicgen.generation.hypothesis import COMMAS
from stoicgen.generation.prompt import REMEMBERED, Prompt, as_corpus_has_it
from stoicgen.generation.results import Candidate, Round
from stoicgen.generation.sampling import sample
from stoicgen.generation.search import search
from stoicgen.generation.state import GenerationState, Proposal
from stoicgen.inference.ensemble_network import State
from stoicgen.scoring.inputs import Sentence
from stoicgen.scoring.jury import GUIDE, TOPIC
from stoicgen.text.alphabet import BOUNDARY
from stoicgen.text.sentences import ends_sentence

if TYPE_CHECKING:
    from stoicgen.generation.guide import GuideReading

SEARCHES = 3
SAMPLES = {"names": 15_000, "other": 400}  # drawn in a round with none fit to show, before giving up
POOL_ROUNDS, POOL_DRAWS = 32, 4  # names are drawn for many rounds at once, so many for each contestant in each
LONGEST_PARAGRAPH = 9  # sentences
ON_TOPIC = 150  # characters after a mention of the topic, for which a text needs no other
Prompts = list[tuple[Prompt, float]]  # one for each voice, with its chance


def running_text(run: GenerationState, prompts: Prompts, written: Sequence[str]) -> Iterator[Round]:
    """Each round goes on from the last one's winner. Those that are already written are only read."""
    prompt, separator = prompts[_draw_voice(run, prompts)][0], ""
    for said in run.context.unit.split(prompt.before, ()) if prompt.before else ():
        _remember(run, said)
    in_paragraph = prompt.before.rpartition("\n\n")[2].count("\n")  # a seed's lines of verse
    for number in count():
        if number < len(written):
            added = as_corpus_has_it(run, written[number].removeprefix(prompt.typed))
            state, _ = run.network.read(prompt.state, added)
        else:
            round_, winner = _play(run.reseeded(number), prompt, number, separator)
            yield round_
            added = winner.added
            state, _ = run.network.read(winner.state.take([winner.row]), winner.unread)
        said = prompt.opening + added
        _remember(run, said)
        in_paragraph += 1
        ends = _ends_paragraph(run, state, said, number, in_paragraph)
        separator, in_paragraph = ("\n\n", 0) if ends else (run.context.unit.gap_after(said.rstrip()), in_paragraph)
        before = (prompt.before + said + separator)[-REMEMBERED:]
        prompt = Prompt(run.network.read(state, separator)[0], prompt.voice, before)


def separate_texts(run: GenerationState, prompts: Prompts, written: Sequence[str]) -> Iterator[Round]:
    """Each round starts afresh from the seed. A list has the seed's earlier lines once, before its first item."""

    @lru_cache(len(prompts))
    def pool(block: int, voice: int) -> dict[str, list[Proposal]]:
        drawn = defaultdict(list)
        for each in sample(
            run.reseeded(block, voice, 0), prompts[voice][0], [*run.contestants] * POOL_ROUNDS * POOL_DRAWS
        ):
            drawn[each.contestant].append(each)
        return drawn

    for text in written:
        _remember(run, text)
    for number in count(len(written)):
        voice = _draw_voice(run.reseeded(number, 0), prompts) if len(prompts) > 1 else 0
        prompt, proposals = prompts[voice][0], []
        if number and not run.context.unit.follows_on:
            prompt = replace(prompt, typed=prompt.typed.rpartition("\n")[2])
        if run.context.is_names and len(prompts) == 1 and not run.settings.ends_with:
            block, place = divmod(number, POOL_ROUNDS)
            drawn = [each for own in pool(block, voice).values() for each in own[place::POOL_ROUNDS]]
            proposals = _first_fit(drawn, _fitness(run, prompt))
        round_, winner = _play(run.reseeded(number), prompt, number, "\n" if number else "", proposals)
        yield round_
        _remember(run, prompt.opening + winner.added)


def _propose(run: GenerationState, prompt: Prompt, guide: "GuideReading | None", number: int) -> list[Proposal]:
    settings, is_names = run.settings, run.context.is_names
    if settings.effort != "sample" and not is_names and not settings.ends_with:
        for attempt in range(SEARCHES):
            if proposals := search(run, prompt, guide, attempt):
                return proposals
        if run.constraints.are_given:
            raise run.constraints.unmet(number)
    # Plain samples: the effort asked for, or the last resort of members too poor for a search to finish.
    draws, drawn = POOL_DRAWS if is_names else 1, 0
    while drawn < SAMPLES["names" if is_names and not settings.ends_with else "other"]:
        if proposals := _first_fit(sample(run, prompt, [*run.contestants] * draws), _fitness(run, prompt)):
            return proposals
        drawn, draws = drawn + draws * len(run.contestants), min(4 * draws, 128)
    raise run.constraints.unmet(number)


def _fitness(run: GenerationState, prompt: Prompt) -> Callable[[Proposal], bool]:
    constraints, is_plain = run.constraints, run.settings.effort == "sample"
    habits = run.context.corpus.habits
    needs_stop = run.context.unit.ends_at_stop and habits.has_words and habits.capitalised

    def is_fit(proposal: Proposal) -> bool:
        text = prompt.opening + proposal.added
        return (
            bool(proposal.added.strip())
            and (not needs_stop or ends_sentence(text, habits.abbreviations))  # a paragraph can end in a comma
            and constraints.allow(text)
            and (constraints.is_new(text) or (is_plain and run.context.unit.follows_on))
            and (is_plain or constraints.is_well_spelt(prompt.opening, proposal.added))
        )

    return is_fit


def _first_fit(samples: list[Proposal], is_fit: Callable[[Proposal], bool]) -> list[Proposal]:
    chosen: dict[str, Proposal] = {}
    for each in samples:
        if each.contestant not in chosen and is_fit(each):
            chosen[each.contestant] = each
    return list(chosen.values())


def _play(
    run: GenerationState, prompt: Prompt, number: int, separator: str, proposals: list[Proposal] | None = None
) -> tuple[Round, Proposal]:
    """The round, with each contestant's best candidate, and the winning proposal. The jury is told no names."""
    guide = run.guide.reading(prompt.before, run.settings.topic or "", prompt.voice) if run.guide else None
    proposals = proposals or _propose(run, prompt, guide, number)
    opening = [] if prompt.opening_probabilities is None else [prompt.opening_probabilities]
    sentences = [
        Sentence(prompt.opening + each.added, -np.log2(np.concatenate([*opening, each.probabilities]) @ run.mixture))
        for each in proposals
    ]
    jury = run.jury.with_scorer(GUIDE, guide) if guide else run.jury
    if run.constraints.is_off_topic(prompt.before[-ON_TOPIC:]):
        jury = jury.with_scorer(TOPIC, lambda sentence, _: 0.1 if run.constraints.is_off_topic(sentence.text) else 1)
    ranked = sorted(zip(jury.score(sentences, run.context), proposals, strict=True), key=lambda pair: -pair[0].score)
    candidates: dict[str, Candidate] = {}
    for score, each in ranked:
        candidates.setdefault(
            each.contestant, Candidate(prompt.typed + each.added, each.contestant, score.score, score.parts)
        )
    credit = run.guide.name if run.guide else None
    round_ = Round([*candidates.values()], separator, prompt.voice, run.random_seed, credit, [*run.contestants])
    return round_, ranked[0][1]


def _ends_paragraph(run: GenerationState, state: State, said: str, number: int, length: int) -> bool:
    """Networks count poorly, so a stanza's length is drawn from the corpus's. A paragraph ends where they expect it."""
    unit, stanzas = run.context.unit, run.context.corpus.habits.stanza_lines
    if stanzas:
        drawn = run.reseeded(max(0, number + 1 - length), 1).random.choice(stanzas)
        return bool(length >= drawn * (2 if said[-1:] in COMMAS else 1))  # a comma needs a line after it
    chance = run.mixture @ run.network.read(state, unit.terminator)[0].probabilities[0, :, BOUNDARY]
    return bool(run.reseeded(number, 1).random.random() < chance) or (unit.ends_at_stop and length >= LONGEST_PARAGRAPH)


def _draw_voice(run: GenerationState, prompts: Prompts) -> int:
    return int(run.random.choice(len(prompts), p=[chance for _, chance in prompts]))


def _remember(run: GenerationState, text: str) -> None:
    run.context.remember(text)
    run.constraints.note_said(text)
