"""Clips, from Aseprite's tags, `animations/*.toml` and Python, as timelines ready to play."""
