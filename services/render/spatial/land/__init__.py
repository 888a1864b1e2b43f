"""The terrain: its maps, its covers and its patches of triangles."""
