"""The algorithms, on numpy and scipy alone."""
