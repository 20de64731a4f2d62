"""Sentence pairs, tokens, word vectors, beam search and metrics."""
