"""The errors that stoicgen raises. Each message gives the cause and, where there is one, the mend."""


class StoicgenError(Exception):
    """Any failure that stoicgen can explain."""


class UsageError(StoicgenError):
    """A mistake in what was asked for."""


class CorpusError(UsageError):
    """Text that can't be read, or can't be learned from."""


class GridError(UsageError):
    """A mistake in a grid."""


class ModelsError(UsageError):
    """A models folder that is missing, damaged, busy or meant for another run."""


class WishError(UsageError):
    """Wishes for a sentence that can't be met."""


class GuideError(UsageError):
    """A pretrained guide that can't be downloaded, read or run."""


class ScrapeError(StoicgenError):
    """A page that could not be fetched, or that held no prose."""


class TrainingError(StoicgenError):
    """Training that could not go on."""


class GrammarError(StoicgenError):
    """LanguageTool could not be started or reached."""
