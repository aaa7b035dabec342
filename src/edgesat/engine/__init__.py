"""Kernels, workspaces and ensembles."""
