"""Data that ships with the package."""

from pathlib import Path

MODELS = Path(__file__).parent / "models"
GRIDS = Path(__file__).parent / "grids"
EXAMPLE = Path(__file__).parent / "example.txt"
LIBRARY_SKETCH = MODELS / "library.npy"  # the lowest hashes of the five-word runs in the books that it has read
COMMON_WORDS = MODELS / "common-words.json"  # each one's uses in a million words
