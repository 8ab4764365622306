"""Induce class taxonomies, clusters and sub-properties from knowledge graphs.

The public names are in `__init__.pyi`. They load on first use, so that `kg2tax --help` imports no
numerical or RDF library.
"""

import lazy_loader

__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
