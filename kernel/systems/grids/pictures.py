"""From the names in a legend to what is drawn. Nothing here decides anything."""

from contextlib import suppress
from typing import TYPE_CHECKING, Any
from weakref import WeakKeyDictionary

from tickwork.content.assets import asset_paths, sheet_paths
from tickwork.content.files import Content
from tickwork.kernel.systems.game_files import content_of
from tickwork.kernel.systems.grids.legend import Tile
from tickwork.kernel.systems.grids.tile_grid import TileGrid
from tickwork.kernel.world import World
from tickwork.messages.drawing import WHITE
from tickwork.messages.errors import ContentError
from tickwork.messages.grids import Piece, Still, file_image

if TYPE_CHECKING:
    from tickwork.content.maps import model
    from tickwork.kernel.systems.grids.authored import Authored

_STILLS: WeakKeyDictionary[Content, dict[str, tuple[Still, ...]]] = WeakKeyDictionary()
_TILESETS: WeakKeyDictionary[Content, dict[str, "model.Tileset"]] = WeakKeyDictionary()
_NAMES_MAX = 2**17


def authored_of(world: World, grid: TileGrid) -> "Authored | None":
    if grid.source is None:
        return None
    from tickwork.kernel.systems.grids.authored import authored  # the readers are slow to import

    return authored(world, grid.source)


def tile_for(grid: TileGrid, source: "Authored | None", key: int) -> Tile | None:
    """What the legend says of a key, which is a cell's code unless the grid has a `source`."""
    value = source.value_of(key) if source else key
    return grid.legend.get(chr(value) if grid.holds_text and 0 <= value < 0x110000 else value)


def pieces_for(world: World, grid: TileGrid, key: int) -> tuple[Piece, ...]:
    source = authored_of(world, grid)
    if (tile := tile_for(grid, source, key)) and tile.is_shown:
        return pieces_of(world, tile)
    return source.pieces(key) if source else ()


def pieces_of(world: World, tile: Tile) -> tuple[Piece, ...]:
    color: Any = WHITE if tile.color is None else tile.color
    if not tile.image:
        return (Piece(color=color),) * tile.is_shown
    stacks = [_stills(world, name) for name in tile.image]
    if tile.part:
        stacks = [tuple(Still(s.image, tile.part, s.duration_ms) for s in each) for each in stacks]
    return tuple(Piece(stills, color) for stills in stacks)


def stills_of_tile(tile: "model.Tile") -> tuple[Still, ...]:
    frames = tile.animation if any(ms for _, ms in tile.animation) else [(tile.picture, 0)]
    return tuple(
        Still(file_image(picture.image, bytes((picture.color_key or ())[:3])), (*picture.rect,), ms)
        for picture, ms in frames
        if picture
    )


def _stills(world: World, name: str) -> tuple[Still, ...]:
    content = content_of(world.blueprint)
    known = _STILLS.setdefault(content, {})
    if name not in known:
        if len(known) > _NAMES_MAX:
            known.clear()
        content.pin_assets()
        is_image = name in asset_paths(content.hashes, "images") | sheet_paths(content.hashes)
        # The renderer reports a name that is none of these.
        found = () if is_image else _clip(world, name) or _tileset_tile(content, name)
        known[name] = found or (Still(name),)
    return known[name]


def _clip(world: World, name: str) -> tuple[Still, ...]:
    clips: Any = getattr(world.blueprint, "clips", dict)()
    if (clip := clips.get(name)) is None:
        return ()
    from tickwork.content.animations.declared import FLICKS_PER_SECOND

    edges = [at * 1000 // FLICKS_PER_SECOND for at in (*clip.starts, clip.period)]
    spans = zip(clip.images, edges, edges[1:], strict=False)
    return tuple(Still(image, None, max(end - start, 1)) for image, start, end in spans)


def _tileset_tile(content: Content, name: str) -> tuple[Still, ...]:
    stem, _, number = name.partition("#")
    paths = [path for path in (f"maps/{stem}.tsx", f"maps/{stem}.tsj") if path in content.hashes]
    if paths:
        from tickwork.content.maps.tiled import read_tileset

        known = _TILESETS.setdefault(content, {})
        with suppress(ContentError, ValueError, KeyError):
            if stem not in known:
                known[stem] = read_tileset(paths[0], content.read_named, content.place)
            return stills_of_tile(known[stem].tiles[int(number)])
    return ()
