"""Files to clean text; its alphabet, words and sentences."""
