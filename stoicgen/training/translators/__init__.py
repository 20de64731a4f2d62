"""What is particular to training translators."""
