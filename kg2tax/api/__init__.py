"""One function for each job: read from a source, compute, and return a result."""
