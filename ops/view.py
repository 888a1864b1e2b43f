"""`tickwork view`: shows a map, a sheet or an image with the renderer that games use."""

import argparse
import os
import time
from contextlib import closing
from math import ceil, floor
from pathlib import Path, PurePosixPath
from typing import Any, NamedTuple

import numpy as np

from tickwork.content.assets import MAP_SUFFIXES, SUFFIXES, find_level
from tickwork.content.files import Content
from tickwork.content.images import decode_image
from tickwork.content.inspection import Inspector
from tickwork.content.manifest import folder_around
from tickwork.content.maps.levels import pin_levels
from tickwork.content.maps.model import Map
from tickwork.content.maps.placing import extent
from tickwork.content.sheets import read_sheet
from tickwork.messages.errors import ContentError, suggest
from tickwork.messages.game import GameInfo
from tickwork.messages.protocol import AnyQuery, Changes, Command, Finish, Frame, ReadFile, Welcome
from tickwork.services.render.playback import TICK_NS, Columns, Views
from tickwork.services.render.service import Render

# A larger picture is reduced to fit.
_WINDOW_MAX, _SCREENSHOT_MAX = (1280, 720), (4096, 4096)
_GREY = 0x404040FF


class _Subject(NamedTuple):
    views: Views
    names: list[str]
    files: dict[str, str]
    # Left, top, right and bottom.
    area: tuple[float, ...]
    background: int = _GREY


class _Files:
    """All the host that a renderer needs."""

    def __init__(self, content: Content) -> None:
        self._content = content

    def ask(self, query: AnyQuery) -> Any:
        assert isinstance(query, ReadFile)
        return self._content.blobs[query.hash]

    def beat(self) -> None:
        """No watchdog is listening."""


def run(flags: argparse.Namespace) -> int:
    file = Path(os.path.abspath(os.path.expanduser(flags.file)))
    if not os.path.isfile(file):
        raise ContentError(f"{flags.file}: there is no such file")
    content = Content(root := folder_around(file))
    subject = _subject(content, file.relative_to(root).as_posix(), flags.level)
    size, camera = _fitted(subject.area, _SCREENSHOT_MAX if flags.screenshot else _WINDOW_MAX)
    game = GameInfo(name=file.name, size=size, background=subject.background, files=subject.files)
    options = {"target": "offscreen", "screenshot": flags.screenshot} if flags.screenshot else {}
    views = {**subject.views, "Camera": camera}
    with closing(Render()) as render:
        render.start(Welcome(game, seed=0, options=options, paced=False), _Files(content))
        render.handle(Frame(Changes(keyframe=True, views=views, names=subject.names)))
        if flags.screenshot:
            render.handle(Finish())
        else:
            _show(render)
    return 0


def _show(render: Render) -> None:
    """Until the window is closed. Ticks pass, so that animated tiles play."""
    began_ns, tick = time.monotonic_ns(), 0
    while True:
        time.sleep(max(0, (render.due_ns() or 0) - time.monotonic_ns()) / 1e9)
        now_ns = time.monotonic_ns()
        if tick < (tick := (now_ns - began_ns) // TICK_NS):
            render.handle(Frame(tick=tick))
        if any(isinstance(message, Command) for message in render.poll(now_ns)):
            return


def _subject(content: Content, path: str, level: str) -> _Subject:
    suffix, known = PurePosixPath(path).suffix.lower(), (*MAP_SUFFIXES, *SUFFIXES["images"])
    if suffix not in known:
        remedy = suggest(suffix, known)
        raise ContentError(f"{content.place(path)}: {suffix!r} files cannot be shown. {remedy}")
    if suffix == ".json" and Inspector(content).is_sheet(path):
        return _image(content, read_sheet(path, content.read, content.place).image)
    if suffix in SUFFIXES["images"]:
        return _image(content, path)
    levels = pin_levels(content, path)
    first = find_level(levels, level, str(content.place(path)))
    together = [each for each in levels if (each.world, each.depth) == (first.world, first.depth)]
    return _maps(content, path, [first] if level else together)


def _image(content: Content, path: str) -> _Subject:
    height, width, _ = decode_image(str(content.place(path)), content.read(path)).shape
    center = width / 2, height / 2
    columns = _view("Sprite", [center], image=0, scale=1.0, angle=0.0, color=0xFFFFFFFF)
    columns |= {"Sprite.layer": np.zeros(1, np.int16), "Sprite.flip_x": np.zeros(1, bool)}
    files = {"images/shown.png": content.hashes[path]}
    return _Subject({"Sprite": columns}, ["shown"], files, (0, 0, width, height))


def _maps(content: Content, path: str, levels: list[Map]) -> _Subject:
    corners = [level.box[:2] if level.box else (0, 0) for level in levels]
    areas = np.array([extent(level) for level in levels]) + np.tile(corners, 2)
    columns = _view("TileMap", corners, map=0, layer=0, layer_step=0)
    columns["TileMap.level"] = columns["id"] + 1
    # The renderer looks under maps/. With everything moved there, relative paths still hold.
    files = {f"maps/{each}": digest for each, digest in content.hashes.items()}
    name, suffix = os.path.splitext(path)
    files[f"maps/{name}{suffix.lower()}"] = content.hashes[path]
    color = levels[0].background
    return _Subject(
        {"TileMap": columns},
        [name, *(level.id or level.name for level in levels)],
        files,
        (*areas[:, :2].min(axis=0), *areas[:, 2:].max(axis=0)),
        int.from_bytes(color, "big") if color else _GREY,
    )


def _fitted(area: tuple[float, ...], size_max: tuple[int, int]) -> tuple[tuple[int, int], Columns]:
    """The picture's size, and a camera that shows all of `area` in it."""
    left, top = floor(area[0]), floor(area[1])
    width, height = max(ceil(area[2]) - left, 1), max(ceil(area[3]) - top, 1)
    zoom = min(1.0, size_max[0] / width, size_max[1] / height)
    center = left + width / 2, top + height / 2
    camera = _view("Camera", [center], zoom=zoom, left=0.0, top=0.0, right=0.0, bottom=0.0)
    return (max(round(width * zoom), 1), max(round(height * zoom), 1)), camera


def _view(kind: str, places: list[tuple[float, float]], **fields: float) -> Columns:
    """A row at each place, all with the same fields."""
    x, y = np.array(places, np.float32).T
    columns = {"id": np.arange(len(places)), "Pos.x": x, "Pos.y": y}
    for name, value in fields.items():
        dtype = np.float32 if isinstance(value, float) else np.uint32
        columns[f"{kind}.{name}"] = np.full(len(places), value, dtype)
    return columns
