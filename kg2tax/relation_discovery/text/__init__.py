"""Pairs of mentions in text: reading them, and describing their contexts."""
