"""Menus: declaring them, laying them out, and working them for a viewer."""
