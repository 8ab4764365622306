"""Checks a result with an OWL reasoner."""
