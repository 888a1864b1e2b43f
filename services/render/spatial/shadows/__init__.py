"""The shadows of the sun and the moon."""
