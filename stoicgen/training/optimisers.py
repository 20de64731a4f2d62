"""The name by which tests/test_decoding.py imports `Muon`."""

from stoicgen.training.worker.optimisers import Muon

__all__ = ["Muon"]
