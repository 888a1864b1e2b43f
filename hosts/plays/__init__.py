"""Running plays: each in a new world that has a game's rules and nothing else of it."""
