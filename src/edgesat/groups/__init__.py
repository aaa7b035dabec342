"""Comparisons between groups of networks."""
