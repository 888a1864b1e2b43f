"""Rollback mode: every client has the whole world, and guesses what it has not been told."""
