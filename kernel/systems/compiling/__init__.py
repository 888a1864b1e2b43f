"""How systems compile with numba. Only `decorators` loads it when imported."""
