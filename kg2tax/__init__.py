"""Induce class taxonomies, clusters and sub-properties from knowledge graphs."""

__version__ = "0.1.0"
