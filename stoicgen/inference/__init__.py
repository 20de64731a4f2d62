"""Trained networks run forward, without TensorFlow."""
