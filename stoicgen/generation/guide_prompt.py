"""What the guide is told of the text, which it has never read: its sort, its people, and the topic."""

from functools import lru_cache

import numpy as np

from stoicgen.inference.ensemble_network import EnsembleNetwork
from stoicgen.pretrained.model import LanguageModel
from stoicgen.scoring.inputs import Context
from stoicgen.text.features import ANY_VOICE
from stoicgen.text.words import words_of

REMEMBERED = 400  # characters of the text so far
COMMON_WORDS, MOST_NAMES = 400, 8
TOPIC_WORDS = 4
TELLING = 0.75  # of the bits of the corpus's average word
LEAST_USES = 3  # in the corpus, of a word that stands in for a topic
# Shown how sayings go, the guide prefers statements that stand alone to chat about the topic.
SAYINGS = (
    "The wisest sayings{}\n\n"
    "On habit: Habit is a good servant, but it soon forgets its place.\n\n"
    "On praise: He who lives for praise has put his peace in the hands of strangers.\n\n"
    "On {}: "
)
RELATED = (
    'Words to do with "music": musical, song, sing, melody.\n'
    'Words to do with "war": soldier, fight, battle, enemy.\n'
    'Words to do with "{}":'
)


class GuidePrompt:
    def __init__(self, model: LanguageModel, network: EnsembleNetwork, context: Context) -> None:
        self._model, self._lexicon, self._unit = model, context.corpus.lexicon, context.unit
        self._is_story = self._lexicon.count("was") > self._lexicon.count("is")
        self._names = self._find_names(network) if self._is_story else []
        self.topic_words = lru_cache(64)(self._nearest_words)

    def text(self, before: str, topic: str, voice: str | None) -> str:
        about = f" about {topic}" if topic else ""
        if not self._unit.follows_on:
            heading = f"Popular posts{about}, one to a line:\n\n"
        elif not self._unit.ends_at_stop:
            heading = f"A poem{about}\n\n"
        elif self._is_story:
            people = f", with {', '.join(self._names)}" if self._names else ""
            heading = f"A passage{about} from a classic novel{people}.\n\n"
        else:
            heading = SAYINGS.format(f" of {voice.title()}" if voice else "", topic or "life")
        recent = before if len(before) <= REMEMBERED else before[-REMEMBERED:].partition(" ")[2]
        return heading + recent.lstrip("\n")

    def _nearest_words(self, topic: str) -> frozenset[str]:
        """The topic's own words, and those that the guide most links with it: "poor" may fit where "poverty" can't."""
        lexicon, model = self._lexicon, self._model
        telling = {word for word in lexicon.words if lexicon.bits(word) > TELLING * lexicon.entropy}
        own = telling.intersection(words_of(topic))
        usable = {word for word in telling if lexicon.count(word) >= LEAST_USES}
        words = {
            token: text[1:] for token, text in enumerate(model.token_texts) if text[1:] in usable and text[0] == " "
        }
        if not words or not topic:
            return frozenset(own)
        tokens = np.array(list(words))
        asked, neutral = (
            model.read(model.tokens(RELATED.format(each)), None).next_log_probabilities(tokens)
            for each in (topic, "thing")
        )
        nearest = tokens[np.argsort(0.5 * neutral - asked)[:TOPIC_WORDS]]
        return frozenset(own | {words[token] for token in nearest.tolist()})

    def _find_names(self, network: EnsembleNetwork) -> list[str]:
        """Common words that the members expect with a capital, even in mid-sentence."""
        common = [word for word in self._lexicon.commonest(COMMON_WORDS) if len(word) > 2 and word.isalpha()]
        unusual = [word for word in common if len(self._model.tokens(f" {word}")) > 1]
        if not unusual:
            return []
        state, _ = network.read(network.start([ANY_VOICE]), "\nIt was with ")
        texts = [f"{form} " for word in unusual for form in (word.capitalize(), word)]
        likelihoods = [np.log(each).sum() for each in network.read_each(state.take([0] * len(texts)), texts)[1]]
        is_name = np.greater(likelihoods[::2], likelihoods[1::2])
        return [word.capitalize() for word, found in zip(unusual, is_name, strict=True) if found][:MOST_NAMES]
