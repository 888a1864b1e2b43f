"""The sky, and the light that falls on each surface."""
