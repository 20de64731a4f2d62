"""One scorer a file, and their weighting."""
