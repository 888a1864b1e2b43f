"""Composition: games, the kernel process, its clock and the supervisor."""
