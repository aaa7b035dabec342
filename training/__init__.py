"""Makes the weights of the trained posterior. It is not installed: see docs/training.md."""
