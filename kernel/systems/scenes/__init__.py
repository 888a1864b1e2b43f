"""Scenes on a stack. Their drawing, and the class that games use, are in `hosts/authoring/`."""
