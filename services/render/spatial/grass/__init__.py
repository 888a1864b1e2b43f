"""Blades of grass, and flowers among them."""
