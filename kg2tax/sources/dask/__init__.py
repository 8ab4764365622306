"""Reads N-Triples and N-Quads shards on a Dask cluster. Needs the `dask` extra."""
