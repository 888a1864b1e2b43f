"""Grids that are drawn and collided with: `tw.TileGrid`, `tw.Tile` and `tw.grids`."""
