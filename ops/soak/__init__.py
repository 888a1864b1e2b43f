"""Seeded trials of a game under faults, each held to an undisturbed run."""
