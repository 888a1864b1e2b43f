"""Many worlds of one game, over seeds and parameters, into a table."""
