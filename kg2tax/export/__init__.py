"""Results as triples and as files."""
