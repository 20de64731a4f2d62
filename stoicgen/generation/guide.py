"""A pretrained language model that chooses among the words that the contestants propose. It never adds one."""

import heapq
import math
from collections import defaultdict
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from typing import TYPE_CHECKING

from stoicgen.generation.guide_prompt import GuidePrompt
from stoicgen.inference.ensemble_network import EnsembleNetwork
from stoicgen.pretrained.model import LanguageModel
from stoicgen.scoring.inputs import Context, Sentence

if TYPE_CHECKING:
    from stoicgen.generation.hypothesis import Hypothesis

MOST_WORDS = 30_000  # of a corpus, the commonest, whose tokens the guide chooses among
WEIGHT = 0.8  # the share of a word's log-probability that is the guide's, not the contestant's
ENDINGS = 2  # finished hypotheses that are read at each step. Among the rest, they would seldom get a place
USUAL_BITS = 1.25  # a character, that a small language model spends on a sound sentence
Proposed = list[list["Hypothesis"]]  # by contestant


class Guide:
    """For one ensemble."""

    def __init__(self, model: LanguageModel, network: EnsembleNetwork, context: Context) -> None:
        self.name, self.model, self.terminator = model.name, model, context.unit.terminator
        self.prompt = GuidePrompt(model, network, context)
        words = context.corpus.lexicon.commonest(MOST_WORDS)
        capitalised = [word.capitalize() for word in words]
        marks = [each for each in network.alphabet.characters[1:] if not each.isalpha()][:60]
        pairs = (f"a{first}{second} {first}{second}a" for first in marks for second in ["", *marks])
        every_use = " ".join(["", *words, *capitalised, *pairs, "\n".join(capitalised)])
        self.vocabulary = model.vocabulary(sorted(set(model.tokens(every_use + every_use.replace("'", "’")[:20_000]))))
        languages = {language.partition("-")[0] for language in model.languages}
        is_foreign = languages and ("en" not in languages if context.corpus.is_english else languages == {"en"})
        self.warning = (
            f"{self.name} knows {', '.join(sorted(languages))}, and these models seem to write another language; "
            "it may make their sentences worse, and --guide-model takes another"
            if is_foreign
            else None
        )

    def reading(self, before: str, topic: str = "", voice: str | None = None) -> "GuideReading":
        return GuideReading(self, self.prompt.text(before, topic, voice))


@dataclass
class GuideReading:
    """The guide, having read the text so far. It rescores a round's hypotheses, and is a scorer of its sentences."""

    guide: Guide
    prompt: str

    def __post_init__(self) -> None:
        model = self.guide.model
        self._root = model.read(model.tokens(self.prompt.rstrip(" ")), self.guide.vocabulary)
        self._gap = " " * self.prompt.endswith(" ")
        self._nodes = {"": self._root}  # by the text of a hypothesis
        self._bits: dict[str, float] = {}

    def rescore(self, proposed: Proposed, most: int, group: Callable[[str], int]) -> Proposed:
        """About `most` of each contestant's hypotheses, shared among its groups, with the guide's part in the score."""
        parents = {each.parent.text for own in proposed for each in own if each.parent}
        self._run(("", text) for text in parents if text not in self._nodes)  # the seed's opening
        self._nodes = {text: self._nodes[text] for text in {"", *parents}}
        chosen = []
        for own in proposed:
            groups = defaultdict(list)
            for each in own:
                groups[each.is_finished, group(each.text)].append(each)
            share = math.ceil(most / max(1, sum(not is_finished for is_finished, _ in groups)))
            best = (
                heapq.nlargest(ENDINGS if key[0] else share, found, self._estimate) for key, found in groups.items()
            )
            chosen.append([each for found in best for each in found])
        steps = {each: (each.parent.text, self._added(each)) for own in chosen for each in own if each.parent}
        self._run(steps.values())
        for each, step in steps.items():
            each.score += WEIGHT * (self._nodes["".join(step)].log_probability - each.log_probability)
        return chosen

    def prepare(self, sentences: list[Sentence]) -> None:
        texts, end = [sentence.text for sentence in sentences if sentence.text.strip()], self.guide.terminator
        for start in range(0, len(texts), 16):  # each node holds its keys and values until it is dropped
            batch = texts[start : start + 16]
            nodes = self.guide.model.extend([(self._root, self._tokens("", text + end)) for text in batch])
            self._bits |= {text: -node.log_probability / math.log(2) for text, node in zip(batch, nodes, strict=True)}

    def __call__(self, sentence: Sentence, context: Context) -> float:
        return 1 / (1 + (self._bits[sentence.text] / len(sentence.text) / USUAL_BITS) ** 3)

    def _estimate(self, hypothesis: "Hypothesis") -> float:
        """The guide's last prediction gives every word's first token for free, so that only the best need be run."""
        assert hypothesis.parent
        before = hypothesis.parent.text
        first = self._nodes[before].next_log_probability(self._tokens(before, self._added(hypothesis))[0])
        return hypothesis.score + WEIGHT * (first - 0.8 * hypothesis.log_probability)

    def _added(self, hypothesis: "Hypothesis") -> str:
        """With the newline that ends a line, so that the guide has a say in where it ends."""
        return hypothesis.token + self.guide.terminator * hypothesis.is_finished

    def _tokens(self, before: str, token: str) -> list[int]:
        """Our tokens end with their space, and the guide's start with it."""
        gap = " " * before.endswith(" ") if before else self._gap
        return self.guide.model.tokens(gap + token.rstrip(" ") if token.strip() else "\n")

    def _run(self, steps: Iterable[tuple[str, str]]) -> None:
        """Each step is a parent's text and a token."""
        if wanted := {"".join(step): step for step in steps}:
            nodes = self.guide.model.extend((self._nodes[each[0]], self._tokens(*each)) for each in wanted.values())
            self._nodes |= dict(zip(wanted, nodes, strict=True))
