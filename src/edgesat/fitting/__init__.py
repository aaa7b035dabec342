"""Fits and tests of one snapshot of a network."""
