"""RDF terms, the vocabularies that kg2tax knows, and file formats."""
