"""Where tags, labels and axioms are read from: files, endpoints, Dask clusters and memory."""
