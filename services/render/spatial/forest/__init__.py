"""Scattered models: streamed, culled and sorted on the GPU, and drawn as meshes or as cards."""
