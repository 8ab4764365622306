"""Writes a result to a staging graph, counts it there and publishes it in one transaction.

A published graph holds the document, a `kg2tax:checksum` on its header, and the triple that
declares this annotation property. Its `kg2tax:tripleCount` includes both. Only a graph whose count
and checksum still fit is ever replaced or removed.
"""
