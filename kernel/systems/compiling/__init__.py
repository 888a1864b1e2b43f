"""How systems compile with numba. Only `decorators` and `shared` load it when imported."""
