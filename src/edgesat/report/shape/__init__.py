"""Words and plots for humps, tails and superpositions."""
