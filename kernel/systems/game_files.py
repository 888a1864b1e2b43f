"""The files of a world's game. A bare blueprint has none."""

from tickwork.content.files import Content
from tickwork.kernel.blueprint import Blueprint
from tickwork.kernel.world import World


def content_of(blueprint: Blueprint) -> Content:
    return getattr(blueprint, "content", None) or Content(None)


def assets_of(world: World) -> Content:
    """With the asset folders read."""
    content = content_of(world.blueprint)
    content.pin_assets()
    return content
