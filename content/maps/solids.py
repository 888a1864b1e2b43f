"""Which parts of a map are solid, and what its custom properties say of them."""

import re
from collections.abc import Container, Iterable, Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import replace
from typing import Any, NamedTuple

import numpy as np

from tickwork.content.maps import model
from tickwork.content.maps.figures import Figure, object_figures, tile_figures
from tickwork.content.maps.model import Layer, Map, MapObject, Properties, Tile
from tickwork.content.maps.placing import placed
from tickwork.content.reading import Flaw, at
from tickwork.content.spelling import folded
from tickwork.messages.errors import suggest

Traits = dict[str, Any]
# The IntGrid values that count, by name or number, and the traits of each.
Values = Mapping[str | int, Traits]
# Each layer that is not a group, with the groups that it is in and then itself.
_Lines = list[tuple[Layer, tuple[Layer, ...]]]

_FLAGS = {"solid": "solid", "collides": "solid", "oneway": "one_way", "sensor": "sensor"}
_AMOUNTS, _BITS = ("friction", "restitution"), ("category", "mask")
_TRUTHS = {"true": True, "1": True, "false": False, "0": False}
_SOLID_NAME = re.compile(r"(collision|collider|solid)s?(layer)?\d*")


class Stamp(NamedTuple):
    """One figure, repeated at each of `places`."""

    points: np.ndarray
    closed: bool
    places: np.ndarray
    traits: Traits
    # The object that it came from. That of a cell has only a kind: its tile's, or its value's name.
    source: MapObject
    layer: str = ""


def stamps(
    level: Map, names: Sequence[str] | None, values: Values | None, without: Container[int] = ()
) -> Iterator[Stamp]:
    """Of the layers or groups with these names, or else of all that look meant to be solid.

    `without` has the places of layers to leave out, among `flat_layers`.
    """
    lines = _lines(level)
    _check_names(lines, names or (), values or {})
    for number, (layer, _) in enumerate(lines):
        if number not in without:
            yield from _layer_stamps(level, lines, number, layer, names, values)


def sample_stamps(level: Map, number: int, samples: Layer, named: bool | None) -> Iterator[Stamp]:
    """What one layer would give if it had the cells of `samples`, and were `named` or not."""
    return _layer_stamps(level, _lines(level), number, samples, [samples.name] if named else None)


def _lines(level: Map) -> _Lines:
    return list(zip(level.flat_layers(), _lineages(level.layers), strict=True))


def _layer_stamps(
    level: Map,
    lines: _Lines,
    number: int,
    cells: Layer,
    names: Sequence[str] | None,
    values: Values | None = None,
) -> Iterator[Stamp]:
    layer, line = lines[number]
    with at(f"layer {layer.name!r}"):
        traits = _traits(*(each.properties for each in line))
        if names is None:
            wanted = layer.parallax == (1, 1) and traits.get("solid", True)
            meant = _named_solid(line) or _is_marked(traits)
            meant |= _is_int_grid(layer) and (values is not None or not _has_solid_grid(lines))
        else:
            wanted = meant = any(each.name in names for each in line)
        if not wanted:
            return
        whole = meant and (traits.get("solid") or not _has_tile_shapes(level, layer))
        traits.pop("solid", None)
        found: Iterable[Stamp] = ()
        if isinstance(cells, model.ObjectLayer):
            found = _objects(level, cells, meant, whole)
        elif isinstance(cells, model.TileLayer):
            found = _tiles(level, cells, whole and cells.values is None)
            found = [*found, *(_values(cells, values) if meant else ())]
        for points, closed, places, own, source, _ in found:
            if (own := traits | own).pop("solid", True) or own.get("sensor"):
                places = places * layer.scale + level.offset_of(cells)
                yield Stamp(points * layer.scale, closed, places, own, source, layer.name)


def _has_solid_grid(lines: _Lines) -> bool:
    return any(_is_int_grid(layer) and _named_solid(line) for layer, line in lines)


def _lineages(layers: Sequence[Layer]) -> Iterator[tuple[Layer, ...]]:
    """Each layer that is not a group, after the groups that it is in."""
    for layer in layers:
        inner = _lineages(layer.layers) if isinstance(layer, model.Group) else [()]
        yield from ((layer, *line) for line in inner)


def _check_names(lines: _Lines, names: Sequence[str], values: Values) -> None:
    known = {each.name for _, line in lines for each in line}
    for name in (name for name in names if name not in known):
        raise Flaw(f"there is no layer {name!r}. {suggest(name, known)}")
    grids = [layer.value_names for layer, _ in lines if isinstance(layer, model.TileLayer)]
    choices = {key for grid in grids for pair in grid.items() for key in pair if key}
    for value in (value for value in values if value not in choices):
        raise Flaw(f"there is no IntGrid value {value!r}. {suggest(value, map(str, choices))}")


def _is_int_grid(layer: Layer) -> bool:
    return isinstance(layer, model.TileLayer) and layer.values is not None


def _named_solid(line: Sequence[Layer]) -> bool:
    return any(_SOLID_NAME.fullmatch(folded(text)) for it in line for text in (it.name, it.kind))


def _is_marked(traits: Traits) -> bool:
    return any(traits.get(flag) for flag in _FLAGS.values())


def _has_tile_shapes(level: Map, layer: Layer) -> bool:
    if isinstance(layer, model.TileLayer):
        used = np.flatnonzero(np.bincount(layer.tiles.tile))
        return any(level.tiles[index].shapes for index in used)
    objects = layer.objects if isinstance(layer, model.ObjectLayer) else ()
    return any(each.tile and each.tile.shapes for each in objects)


def _tiles(level: Map, layer: model.TileLayer, whole: bool) -> Iterator[Stamp]:
    shown, cells = placed(level, layer), layer.tiles
    marks = [_tile_traits(tile) for tile in shown.tiles]
    pairs = zip(shown.tiles, marks, strict=True)
    counts = np.array([whole or bool(tile.shapes) or _is_marked(own) for tile, own in pairs], bool)
    used = np.flatnonzero(counts[shown.tile])
    variants = shown.tile[used] * 256 + shown.flips[used]
    order = np.argsort(variants, kind="stable")
    for rows in np.split(used[order], np.flatnonzero(np.diff(variants[order], prepend=-1)))[1:]:
        tile, traits = shown.tiles[shown.tile[rows[0]]], marks[shown.tile[rows[0]]]
        if tile.shapes:
            figures, places = tile_figures(shown, rows[0]), shown.box[rows, :2].astype(np.float64)
        else:
            figures, places = _whole_cells(layer, cells.column[rows], cells.row[rows])
        source = MapObject(kind=tile.kind)
        for points, closed, properties in figures:
            with at(_tile_place(tile)):
                own = traits | _traits(properties)
            yield Stamp(points, closed, places, own, source)


def _values(layer: model.TileLayer, chosen: Values | None) -> Iterator[Stamp]:
    if layer.values is None:
        return
    for value in np.unique(layer.values[layer.values != 0]).tolist():
        name = layer.value_names.get(value, "")
        traits = {} if chosen is None else chosen.get(name, chosen.get(value))
        if traits is not None:
            row, column = np.nonzero(layer.values == value)
            (figure,), places = _whole_cells(layer, column, row)
            yield Stamp(figure.points, True, places, _tagged([name]) | traits, MapObject(kind=name))


def _whole_cells(
    layer: model.TileLayer, column: np.ndarray, row: np.ndarray
) -> tuple[list[Figure], np.ndarray]:
    figure = Figure(np.array(layer.grid.cell_corners(), np.float64), True, {})
    return [figure], np.column_stack(layer.grid.origins(column, row))


def _objects(level: Map, layer: model.ObjectLayer, meant: bool, whole: bool) -> Iterator[Stamp]:
    for each in layer.objects:
        with at(f"object {each.id}"):
            inherited = _tile_traits(each.tile) if each.tile else {}
            own = _tagged(each.tags) | _traits(each.properties)
            figures, places = [], np.zeros((1, 2))
            if each.tile and each.tile.shapes:
                shown = placed(level, replace(layer, objects=(replace(each, visible=True),)))
                figures, places = tile_figures(shown, 0), shown.box[:1, :2].astype(np.float64)
            elif (whole if each.tile else meant) or _is_marked(inherited | own):
                figures = object_figures(each, level.grid)
            source = replace(each, kind=each.tile.kind) if each.tile and not each.kind else each
            for points, closed, properties in figures:
                yield Stamp(points, closed, places, inherited | _traits(properties) | own, source)


def _tile_place(tile: Tile) -> str:
    return f"tile {tile.id} of {tile.tileset!r}"


def _tile_traits(tile: Tile) -> Traits:
    tags = tile.properties.get("tags")
    with at(_tile_place(tile)):
        return _tagged(tags if isinstance(tags, list) else ()) | _traits(tile.properties)


def _tagged(tags: Iterable[object]) -> Traits:
    return {_FLAGS[name]: True for tag in tags if (name := folded(str(tag))) in _FLAGS}


def _traits(*sets: Properties) -> Traits:
    """A later set overrides an earlier."""
    traits = {}
    for given, value in (pair for each in sets for pair in each.items()):
        name = folded(given)
        if name in (*_FLAGS, *_AMOUNTS, *_BITS) and value not in (None, ""):
            with at(f"property {given!r}"):
                traits[_FLAGS.get(name, name)] = _trait(name, str(value).strip().lower())
    return traits


def _trait(name: str, text: str) -> bool | int | float:
    """From text, since an editor's properties are strings unless given another type."""
    with suppress(ValueError, KeyError):
        if name in _FLAGS:
            return _TRUTHS[text]
        if name in _AMOUNTS and 0 <= float(text) <= 1e6:
            return float(text)
        # The editors' whole numbers have a sign, so -1 is how to set every bit.
        if name in _BITS and -(2**31) <= (bits := int(text.removesuffix(".0"), 0)) < 2**32:
            return bits % 2**32
    number = "a number from 0 to 1,000,000" if name in _AMOUNTS else "a whole number of 32 bits"
    raise Flaw(f"it is {text[:40]!r}. Make it {'true or false' if name in _FLAGS else number}.")
