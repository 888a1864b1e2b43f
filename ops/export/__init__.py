"""A game as a folder that needs no Python. Only `program` and `portable` go into that folder."""
