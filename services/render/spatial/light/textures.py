"""The light's textures, which are all of one format."""

from collections.abc import Sequence
from typing import Any

from tickwork.services.render.spatial.studio import Named, Studio
from tickwork.services.render.spatial.views import LIT_FORMAT


def fitted(
    studio: Studio, resources: Named, name: str, size: Sequence[int], dimension: str = "2d"
) -> Any:
    """The one of that name, which is made anew unless it has that size."""
    old = resources.get(name)
    if old is None or old.texture.size != (*size, 1)[:3]:
        made = studio.texture(size, LIT_FORMAT, dimension=dimension.removesuffix("-array"))
        resources[name] = made.texture.create_view(dimension=dimension)
    return resources[name]
