"""Runs groups on the workers of a Dask cluster. Start at `dispatch.run_on_cluster`."""
