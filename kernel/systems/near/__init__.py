"""Which points are near which. What imports `compiled` loads numba."""
