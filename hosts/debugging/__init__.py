"""Prints, breakpoints and post-mortems in a game's own code."""
