"""Deterministic plug-ins, written against the same API as a game."""
