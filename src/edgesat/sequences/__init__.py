"""What the order of symbols, and the repeats of a pair, show."""
