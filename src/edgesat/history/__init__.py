"""What the order of edges shows."""
