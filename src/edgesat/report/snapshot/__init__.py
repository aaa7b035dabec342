"""Words and plots for the fit of a finished network."""
