"""A file for each model or mechanism."""
