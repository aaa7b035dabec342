"""Words and plots for histories and forecasts."""
