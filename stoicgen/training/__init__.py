"""Grids, the trainer and its workers. Only workers import TensorFlow."""
