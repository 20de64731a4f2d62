"""A round's searches, and the contestants' picks from what they find."""

from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from itertools import chain, zip_longest

from stoicgen.generation.proposals import Proposal, Stage
from stoicgen.generation.search import Finalist, Search
from stoicgen.generation.seeds import Start

# Separate searches, and the drafts in each. They give the contest different sentences, and each can use a core.
EFFORTS = {"quick": (2, 6), "normal": (2, 16), "best": (4, 32)}
TRIES = 4


def searched_proposals(stage: Stage, start: Start) -> list[Proposal]:
    """Search, and if need be again, wider and asking less, until there is a contest."""
    settings = stage.settings
    searches, width = EFFORTS[settings.effort]
    finalists: dict[str, Finalist] = {}
    for attempt in range(TRIES):

        def search(own: Stage, attempt: int = attempt) -> list[Finalist]:
            least_words = _least_words(own) if attempt < 2 else settings.min_words or 1
            may_cut = attempt > 0 and not (settings.max_words or settings.max_chars)
            return Search(own, start, width * (1 + attempt), least_words).run(may_cut)

        with ThreadPoolExecutor(searches) as pool:
            found = pool.map(search, [replace(stage, random=each) for each in stage.random.spawn(searches)])
        # Each search's best, then each one's second best, and so on.
        for finalist in filter(None, chain.from_iterable(zip_longest(*found))):
            finalists.setdefault(finalist.proposal.added, finalist)
        if len(finalists) > 1:
            break
    return _share_out(stage, list(finalists.values())[: len(stage.contestants)])


def _share_out(stage: Stage, finalists: list[Finalist]) -> list[Proposal]:
    """In random order, each contestant takes the sentence that it likes best of those that are left."""
    proposals = []
    for name in stage.random.permutation(list(stage.contestants)).tolist()[: len(finalists)]:
        merits = [finalist.merit(stage.contestants[name]) for finalist in finalists]
        proposals.append(replace(finalists.pop(merits.index(max(merits))).proposal, contestant=name))
    return proposals


def _least_words(stage: Stage) -> int:
    """Drawn anew each round from the corpus's own lengths, so that sentences vary as its do."""
    settings, habits = stage.settings, stage.context.corpus.habits
    if stage.context.kind != "prose":
        return settings.min_words or 1
    characters_per_word = 6.5 if habits.has_words else 1.3
    allowed = min(settings.max_words or 40, settings.longest / characters_per_word)
    most = min(0.78 * habits.usual_words, 0.65 * allowed)  # which leaves room to find an end
    return max(settings.min_words or 1, round(stage.random.uniform(0.6 * most, most)))
