"""Reads RDF files without a server."""
