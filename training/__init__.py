"""Builds the weights that kg2tax ships. `python -m training --help` says how."""
