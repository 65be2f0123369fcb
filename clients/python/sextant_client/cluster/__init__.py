"""Runs a plan's fragments on a Dask cluster, with a single-node engine on each worker."""
