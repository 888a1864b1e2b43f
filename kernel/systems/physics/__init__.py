"""Rigid bodies. `components` and `api` are light; what imports `compiled` loads numba."""
