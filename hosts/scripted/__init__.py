"""What Lua needs of a game's declarations: its orders, events, settings and profile."""
