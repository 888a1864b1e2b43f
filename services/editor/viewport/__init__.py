"""The game's picture as a place to work: a camera of its own, picking, handles and prefabs."""
