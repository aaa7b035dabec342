"""Evidence from a finished network."""
