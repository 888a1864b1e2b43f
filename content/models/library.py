"""Finding a model by its name."""

from collections.abc import Collection

from tickwork.content.assets import asset_paths
from tickwork.content.models.model import Model
from tickwork.content.models.shapes import SHAPES, shape
from tickwork.content.reading import Place, Read
from tickwork.messages.errors import ContentError, suggest

# Where models share a name, the last of these has it.
MODEL_SUFFIXES = (".gltf", ".glb")


def model_paths(files: Collection[str]) -> dict[str, str]:
    """Name to path: `models/trees/oak.glb` is `trees/oak`. A built-in shape is its own path."""
    found = (file for suffix in MODEL_SUFFIXES for file in files if file.endswith(suffix))
    return asset_paths(found, "models") | {name: name for name in SHAPES}


def find_model(name: str, files: Collection[str]) -> str:
    """The path to give to `read_model`."""
    paths = model_paths(files)
    if name not in paths:
        raise ContentError(f"there is no model named {name[:200]!r}. {suggest(name, paths)}")
    return paths[name]


def read_model(path: str, read: Read, place: Place = str) -> Model:
    """A .gltf or .glb file in the game's folder, or a built-in shape."""
    if path in SHAPES:
        return shape(path)
    from tickwork.content.models.gltf.reader import read_gltf  # shapes alone do not pay for it

    return read_gltf(path, read, place)
