"""The ways in which links form, a file for each."""
