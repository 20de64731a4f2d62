"""What is particular to training character models."""
