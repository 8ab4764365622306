"""Gives each candidate axiom a probability. `score` tells the whole story on one page."""
