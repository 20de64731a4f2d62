"""Character-level text generation by ensembles of GRUs and LSTMs."""

TYPE_CHECKING = (
    False  # importing `typing` takes long enough for a Ctrl-C to land in it, before the command can catch it
)
if TYPE_CHECKING:
    from typing import Any

    from stoicgen.errors import StoicgenError, UsageError
    from stoicgen.export.files import export_model
    from stoicgen.generation.ensemble import Ensemble
    from stoicgen.generation.settings import Settings
    from stoicgen.report.report import Report
    from stoicgen.scoring.grammar import Grammar
    from stoicgen.scoring.inputs import Context, Sentence
    from stoicgen.scraping.scraper import scrape
    from stoicgen.text.corpus import Corpus
    from stoicgen.training.callbacks import Watcher
    from stoicgen.training.grid import Grid
    from stoicgen.training.trainer import Trainer
    from stoicgen.translation.pairs import Pairs
    from stoicgen.translation.translator import Translator

# Loaded on first use, so that `--help` stays instant.
_MODULES = {
    "Context": "scoring.inputs",
    "Corpus": "text.corpus",
    "Ensemble": "generation.ensemble",
    "Grammar": "scoring.grammar",
    "Grid": "training.grid",
    "Pairs": "translation.pairs",
    "Report": "report.report",
    "Sentence": "scoring.inputs",
    "Settings": "generation.settings",
    "StoicgenError": "errors",
    "Trainer": "training.trainer",
    "Translator": "translation.translator",
    "UsageError": "errors",
    "Watcher": "training.callbacks",
    "export_model": "export.files",
    "scrape": "scraping.scraper",
}
__all__ = [
    "Context",
    "Corpus",
    "Ensemble",
    "Grammar",
    "Grid",
    "Pairs",
    "Report",
    "Sentence",
    "Settings",
    "StoicgenError",
    "Trainer",
    "Translator",
    "UsageError",
    "Watcher",
    "export_model",
    "scrape",
]


def __getattr__(name: str) -> "Any":
    from importlib import import_module

    if name not in _MODULES:
        raise AttributeError(f"module 'stoicgen' has no attribute {name!r}")
    return getattr(import_module(f"stoicgen.{_MODULES[name]}"), name)


def __dir__() -> list[str]:
    """So that a notebook completes the names before they are loaded."""
    return sorted({*globals(), *__all__})
