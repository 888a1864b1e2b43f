"""Tiled maps and LDtk projects, read into one set of types."""
