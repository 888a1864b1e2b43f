"""Worlds on disk: the file, its mapping onto a game that has changed, and comparing two."""
