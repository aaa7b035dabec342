"""Sentences and plots on the nodes' attributes."""
