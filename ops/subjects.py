"""What `tickwork view` shows of each kind of file, as the entities of a game."""

import os
from collections.abc import Callable
from io import BytesIO
from pathlib import PurePosixPath
from string import ascii_lowercase, ascii_uppercase, digits, punctuation
from typing import NamedTuple

import numpy as np
from PIL import Image

import tickwork as tw
from tickwork.content.assets import MAP_SUFFIXES, SUFFIXES, find_level
from tickwork.content.files import Content
from tickwork.content.fonts import FONT_SUFFIXES, open_font
from tickwork.content.images import decode_image
from tickwork.content.inspection import Inspector
from tickwork.content.maps.levels import pin_levels
from tickwork.content.maps.model import Map, TileLayer
from tickwork.content.maps.placing import extent
from tickwork.content.models.library import MODEL_SUFFIXES
from tickwork.content.pictures import Color
from tickwork.content.sheets import Sheet, read_sheet
from tickwork.messages.errors import ContentError, suggest

# These go to the showroom.
SPATIAL_SUFFIXES = *MODEL_SUFFIXES, *SUFFIXES["skies"]
GREY = Color(64, 64, 64)
_LAYER_MAX = 2**15 - 1
_SPECIMEN = f"{ascii_uppercase} {ascii_lowercase} {digits} {punctuation}"


class Subject(NamedTuple):
    # The components of each entity.
    entities: list[tuple[tw.Component, ...]]
    files: dict[str, bytes]
    # Left, top, right and bottom.
    area: tuple[float, ...]
    background: Color = GREY
    # With its name as an image.
    sheet: tuple[str, Sheet] | None = None
    draw: Callable[[tw.Screen], None] | None = None


def subject_of(content: Content, path: str, level: str) -> Subject:
    suffix = PurePosixPath(path).suffix.lower()
    known = *MAP_SUFFIXES, *SUFFIXES["images"], *FONT_SUFFIXES, *SPATIAL_SUFFIXES
    if suffix not in known:
        remedy = suggest(suffix, known)
        raise ContentError(f"{content.place(path)}: {suffix!r} files cannot be shown. {remedy}")
    if suffix == ".json" and Inspector(content).is_sheet(path):
        sheet = read_sheet(path, content.read, content.place)
        image = _image(content, sheet.image)
        name, files = moved(content, path, "sheets")
        return image._replace(files=image.files | files, sheet=(name, sheet))
    if suffix in SUFFIXES["images"]:
        return _image(content, path)
    if suffix in FONT_SUFFIXES:
        return _font(content, path)
    levels = pin_levels(content, path)
    first = find_level(levels, level, str(content.place(path)))
    together = [each for each in levels if (each.world, each.depth) == (first.world, first.depth)]
    return _maps(content, path, [first] if level else together)


def moved(content: Content, path: str, folder: str) -> tuple[str, dict[str, bytes]]:
    """The renderer looks under `folder`. With everything moved there, relative paths still hold."""
    files = {f"{folder}/{each}": content.read(each) for each in content.hashes}
    name, suffix = os.path.splitext(path)
    return name, files | {f"{folder}/{name}{suffix.lower()}": content.read(path)}


def _image(content: Content, path: str) -> Subject:
    height, width, _ = decode_image(str(content.place(path)), content.read(path)).shape
    sprite = tw.Pos(width / 2, height / 2), tw.Sprite("shown")
    return Subject([sprite], {"images/shown.png": content.read(path)}, (0, 0, width, height))


def _font(content: Content, path: str) -> Subject:
    own_size = open_font(path, content.read, content.place).native_px
    name, files = moved(content, path, "fonts")

    def draw(screen: tw.Screen) -> None:
        top, width = 8.0, screen.width - 16
        with screen.in_world():
            for size in (own_size, 2 * own_size) if own_size else (12, 18, 32):
                screen.text(_SPECIMEN, (8, top), size, font=name, width=width)
                top += screen.measure(_SPECIMEN, size, font=name, width=width)[1] + 8

    return Subject([], files, (0, 0, 800, 450), draw=draw)


def _maps(content: Content, path: str, levels: list[Map]) -> Subject:
    corners = [level.box[:2] if level.box else (0, 0) for level in levels]
    areas = np.array([extent(level) for level in levels]) + np.tile(corners, 2)
    name, files = moved(content, path, "maps")
    subject = Subject([], files, (*areas[:, :2].min(axis=0), *areas[:, 2:].max(axis=0)))
    for level, (x, y) in zip(levels, corners, strict=True):
        tile_map = tw.TileMap(name, level.id or level.name, layer_step=1)
        subject.entities.append((tw.Pos(x, y), tile_map))
        if level.box and level.background:
            _, _, width, height = level.box
            ground = tw.Box(width, height, level.background, layer=-1)
            subject.entities.append((tw.Pos(x + width / 2, y + height / 2), ground))
        for number, layer in enumerate(level.flat_layers()):
            if isinstance(layer, TileLayer) and layer.visible and not len(layer.tiles.tile):
                _add_values(subject, layer, min(number, _LAYER_MAX), x, y)
    color = None if levels[0].box else levels[0].background
    return subject._replace(background=color or GREY)


def _add_values(subject: Subject, layer: TileLayer, number: int, x: float, y: float) -> None:
    """As in LDtk, an IntGrid with no tiles shows its colours: an image with a pixel to a cell."""
    if layer.values is None or not layer.values.any():
        return
    used, indices = np.unique(layer.values, return_inverse=True)
    colors = [layer.value_colors.get(value, Color(0, 0, 0, 0)) for value in used.tolist()]
    Image.fromarray(np.array(colors, np.uint8)[indices]).save(file := BytesIO(), "PNG")
    name, size = f"values/{len(subject.entities)}", layer.grid.cell_width
    subject.files[f"images/{name}.png"] = file.getvalue()
    x += layer.offset[0] + layer.grid.columns * size / 2
    y += layer.offset[1] + layer.grid.rows * size / 2
    tint = (255, 255, 255, round(255 * layer.opacity))
    subject.entities.append((tw.Pos(x, y), tw.Sprite(name, scale=size, color=tint, layer=number)))
