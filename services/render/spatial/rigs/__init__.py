"""Skins, morphs and clips, all worked out on the GPU."""
