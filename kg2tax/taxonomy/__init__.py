"""Scores candidate axioms, selects a taxonomy, and clusters subjects by it."""
