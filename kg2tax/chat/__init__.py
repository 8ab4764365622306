"""Asks a language model, and keeps its answers. It knows nothing of what the questions mean."""
