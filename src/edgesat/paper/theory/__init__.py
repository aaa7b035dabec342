"""The equations of the model, solved without simulation."""
