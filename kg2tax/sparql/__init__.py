"""Talks to SPARQL stores.

Stores answer with status 200 when they have cut a result short, so `reader` checks every read
against a count. What is special about each store is in `dialects`, and `publish` writes results.
"""
