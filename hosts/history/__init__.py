"""A run's past, for an editor: kept, visited in side worlds, and searched for causes."""
