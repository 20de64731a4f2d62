"""Data that ships with the package."""

from pathlib import Path

MODELS = Path(__file__).parent / "models"
GRIDS = Path(__file__).parent / "grids"
EXAMPLE = Path(__file__).parent / "example.txt"
