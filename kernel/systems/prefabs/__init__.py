"""Prefabs: entities described once, in Python or in a file, and spawned many times."""
