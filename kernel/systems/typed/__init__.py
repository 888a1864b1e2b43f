"""A game's own orders, events and states: dataclasses to it, and plain data to everyone else."""
