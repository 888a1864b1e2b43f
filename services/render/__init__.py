"""Draws the world and the viewer's shapes, and owns the window. See docs/rendering.md."""
