"""Words, plots and the page for a comparison of groups."""
