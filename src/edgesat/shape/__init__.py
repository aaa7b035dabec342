"""The shape of a distribution: its hump, its tail, and sums of prototypes."""
