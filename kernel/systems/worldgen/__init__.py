"""Scrolling worlds, made a frame at a time. What an event becomes is left to the game."""
