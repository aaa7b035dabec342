"""What the nodes' own attributes add to a finished network."""
