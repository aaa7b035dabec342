"""What any part may use: checks, seeds, text, progress, workers and compilation."""
