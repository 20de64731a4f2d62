"""The name by which tests/test_decoding.py imports `log_probabilities`."""

from stoicgen.training.translators.train_step import log_probabilities

__all__ = ["log_probabilities"]
