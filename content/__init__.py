"""Files in, typed definitions out. Nothing here runs a game."""
