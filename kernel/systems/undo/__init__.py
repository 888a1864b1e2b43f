"""A history of chosen state, kept in the world: `tw.Undo`."""
