"""The art, levels and sound of the sample game `platformer`."""
