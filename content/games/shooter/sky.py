"""Parallax: the layers of the frame in sight fade in, and those of the last fade out.

`shaders/backdrop.wgsl` scrolls and fades them by the clock, so they cost a tick nothing.
"""

from typing import NamedTuple

import design
from design import HEIGHT, SCROLL_SPEED, WIDTH

import tickwork as tw

LAYERS_MAX = 8


class Backdrop(tw.Component):
    share: float
    leaving: bool = False


class Layer(NamedTuple):
    image: str
    share: float  # of the scroll's speed
    width: float = 480
    height: float = 270


def layer_for(layer: tw.worldgen.Layer) -> Layer:
    share = layer.parallax_factor * layer.scroll_speed
    if layer.image:
        return Layer(layer.image, share, *layer.image_size)
    name = layer.sprite.lower().rpartition("/")[2]
    fits = (image for image, words in design.BACKDROPS.items() if any(w in name for w in words))
    return Layer(f"backdrops/{next(fits, 'blue_nebula')}", share)


def show(world: tw.World, layers: list[Layer], delay_s: float = 0) -> None:
    """The first layers of a scene are there at once, and later ones fade in after `delay_s`."""
    layers = [Layer("backdrops/stars", 0.05), *layers[:LAYERS_MAX]]
    missing = {(layer.image, layer.share): layer for layer in layers}
    at_s = world.time + delay_s if world.count(Backdrop) else -60
    for entity, backdrop, sprite, style in world.each(tw.Entity, Backdrop, tw.Sprite, tw.Style):
        if backdrop.leaving:
            if world.time > style.params[2] + 1.5:
                entity.destroy()
        elif not missing.pop((sprite.image, backdrop.share), None):
            backdrop.leaving, style.params = True, (*style.params[:2], at_s, -1)
    for layer in missing.values():
        _add(world, layer, at_s)


def _add(world: tw.World, layer: Layer, at_s: float) -> None:
    scale = HEIGHT / layer.height
    width = layer.width * scale
    params = (WIDTH / width, layer.share * SCROLL_SPEED / width, at_s, 1)
    style = tw.Style(stretch_x=WIDTH / width, shader="backdrop", params=params)
    depth = -200 + round(100 * tw.math.clamp(layer.share, 0, 1.9))  # the faster, the nearer
    sprite = tw.Sprite(layer.image, scale=scale, layer=depth)
    world.spawn(Backdrop(layer.share), tw.Pos(WIDTH / 2, HEIGHT / 2), sprite, style)
