"""Clips, crossfades and tweens. A game that does not animate imports only `components`."""
