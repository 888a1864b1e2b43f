"""Every loaded model's triangles, materials and textures, in a fixed number of resources."""

from tickwork.services.render.spatial.meshes.store.parcel import Kind, Piece
from tickwork.services.render.spatial.meshes.store.store import Store, Stored

__all__ = ["Kind", "Piece", "Store", "Stored"]
