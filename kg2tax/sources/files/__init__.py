"""Reads RDF files without a server."""

from kg2tax.sources.files.inputs import Input, file_inputs
from kg2tax.sources.files.source import FileSource

__all__ = ["FileSource", "Input", "file_inputs"]
