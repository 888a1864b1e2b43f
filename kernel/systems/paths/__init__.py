"""Routes, flow fields and sight over a grid. What imports `compiled` loads numba."""
