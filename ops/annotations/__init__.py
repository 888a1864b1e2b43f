"""The manual's references, made from the code, and a game's Lua types for an editor."""
