"""The name by which stoicgen/__init__.py imports `Watcher`."""

from stoicgen.training.callbacks import Watcher

__all__ = ["Watcher"]
