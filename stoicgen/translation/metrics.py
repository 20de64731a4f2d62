"""sacreBLEU's measures, on detokenised text."""

from collections.abc import Sequence

from sacrebleu.metrics.bleu import BLEU
from sacrebleu.metrics.chrf import CHRF

from stoicgen.text.words import UNSPACED
from stoicgen.translation.results import Metrics


class MetricsCalculator:
    def __init__(self, references: Sequence[str]) -> None:
        self._references = [list(references)]
        sample = "".join(references[:200])
        # The usual tokeniser would take a whole Chinese or Thai sentence for one word.
        self._tokeniser = "char" if 2 * len(UNSPACED.findall(sample)) > len(sample) else "13a"

    def bleu(self, translations: Sequence[str], lowercase: bool = False) -> tuple[float, str]:
        """The score and its signature."""
        metric = BLEU(lowercase=lowercase, force=True, tokenize=self._tokeniser)
        return metric.corpus_score(translations, self._references).score, str(metric.get_signature())

    def metrics(self, translations: Sequence[str], perplexity: float) -> tuple[Metrics, str]:
        bleu, signature = self.bleu(translations)
        chrf = CHRF().corpus_score(translations, self._references).score
        return Metrics(bleu, self.bleu(translations, lowercase=True)[0], chrf, perplexity), signature
