"""Jobs on a game, spread over the workers of a Dask cluster."""
