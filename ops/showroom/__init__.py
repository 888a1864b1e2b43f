"""How `tickwork view` shows a model or a sky."""
