"""What trials of any kind watch for: growth, and the game's own failures."""
