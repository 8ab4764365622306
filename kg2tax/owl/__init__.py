"""Ontologies in; results out, as triples and as files."""
