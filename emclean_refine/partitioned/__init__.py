"""Matching and repairs over partitions, on Dask: no process reads a whole table."""
