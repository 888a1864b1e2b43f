"""Saves and loads that a game asks for. `hosts/saves/asked.py` carries them out."""
