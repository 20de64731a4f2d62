"""The folder of trained models."""
