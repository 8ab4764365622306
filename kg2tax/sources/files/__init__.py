"""Reads RDF files and in-memory graphs without a server."""

from kg2tax.sources.files.inputs import Input, file_inputs
from kg2tax.sources.files.memory import graph_input, is_in_memory
from kg2tax.sources.files.source import FileSource

__all__ = ["FileSource", "Input", "file_inputs", "graph_input", "is_in_memory"]
