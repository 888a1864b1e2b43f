"""`tickwork view`: shows an artist's file, as a small game in this process."""

import argparse
import os
import time
from collections.abc import Iterator
from contextlib import closing
from itertools import cycle
from math import ceil, floor
from pathlib import Path
from typing import TYPE_CHECKING, Any

import tickwork as tw
from tickwork.content.files import Content
from tickwork.content.manifest import folder_around
from tickwork.content.sheets import Sheet
from tickwork.kernel.systems.extraction import Feed
from tickwork.messages.errors import ContentError
from tickwork.messages.game import TICKS_PER_SECOND
from tickwork.messages.notices import Notices
from tickwork.messages.protocol import (
    TICK_NS,
    AnyQuery,
    Command,
    Finish,
    Frame,
    ReadFile,
    Welcome,
    WindowEvents,
)
from tickwork.ops.subjects import SPATIAL_SUFFIXES, Subject, subject_of
from tickwork.ops.view_keys import Keys
from tickwork.services.render.service import Render

if TYPE_CHECKING:
    from tickwork.ops.showroom.showroom import Showroom

# A larger picture is reduced to fit.
_WINDOW_MAX, _SCREENSHOT_MAX = (1280, 720), (4096, 4096)
# In a tick: this share of the picture, and this much magnification.
_PAN_SHARE, _ZOOM_RATIO = 1 / 60, 1.03
_ZOOM_RANGE = 256
_SHOWROOM_FLAGS = "clip", "time", "camera", "turn", "sky", "quality", "size"


class Files:
    """All the host that a renderer needs."""

    def __init__(self, content: Content) -> None:
        self._content = content

    def ask(self, query: AnyQuery) -> Any:
        assert isinstance(query, ReadFile)
        return self._content.blobs[query.hash]

    def beat(self) -> None:
        """No watchdog is listening."""


class _Player:
    """Plays all of a sheet's frames, or one tag's, again and again."""

    def __init__(self, name: str, sheet: Sheet) -> None:
        self._name, self._sheet = name, sheet
        self._tags = cycle([None, *sheet.tags])
        self.next_tag()

    def next_tag(self) -> None:
        self._tag = next(self._tags)
        self.images = self._each_tick()

    def _each_tick(self) -> Iterator[str]:
        frames, left_ms = self._sheet.frames, 0.0
        while True:
            for number in self._tag.frames() if self._tag else range(len(frames)):
                left_ms += max(frames[number].duration_ms, 1)
                while left_ms > 0:
                    yield f"{self._name}#{number}"
                    left_ms -= 1000 / TICKS_PER_SECOND


class Viewer:
    def __init__(self, title: str, subject: Subject, is_still: bool) -> None:
        left, top, right, bottom = subject.area
        self._player = None
        if subject.sheet and not is_still:  # it plays above the sheet's image
            self._player = _Player(*subject.sheet)
            width, height = map(max, zip(*(f.size for f in subject.sheet[1].frames), strict=True))
            self._stage = tw.Pos(width / 2, -height * 0.75)
            top, right = -height * 1.25, max(right, width)
        left, top = floor(left), floor(top)
        width, height = max(ceil(right) - left, 1), max(ceil(bottom) - top, 1)
        size_max = _SCREENSHOT_MAX if is_still else _WINDOW_MAX
        zoom = min(1.0, size_max[0] / width, size_max[1] / height)
        self._fit = left + width / 2, top + height / 2, zoom
        size = max(round(width * zoom), 1), max(round(height * zoom), 1)
        self._subject = subject
        self._keys = Keys()
        self.is_over = False
        self.game = tw.Game(title, size, background=int.from_bytes(subject.background, "big"))
        self.game.content = Content(None, subject.files)
        self.game.start(self._start)
        self.game.system(self._steer)
        if subject.draw:
            self.game.draw(subject.draw)

    def hear(self, events: WindowEvents) -> None:
        self._keys.hear(events)

    def _start(self, world: tw.World) -> None:
        for components in self._subject.entities:
            world.spawn(*components)
        self._camera = world.spawn(tw.Pos(*self._fit[:2]), tw.Camera(zoom=self._fit[2]))
        if self._player:
            self._played = world.spawn(self._stage, tw.Sprite(next(self._player.images)))

    def _steer(self, world: tw.World) -> None:
        asked, pressed = self._keys.take()
        pos, camera = self._camera[tw.Pos], self._camera[tw.Camera]
        zoom = camera.zoom * _ZOOM_RATIO ** (("in" in asked) - ("out" in asked))
        camera.zoom = min(max(zoom, self._fit[2] / 4), _ZOOM_RANGE)
        step = _PAN_SHARE * max(self.game.size) / camera.zoom
        pos.x += step * (("right" in asked) - ("left" in asked))
        pos.y += step * (("down" in asked) - ("up" in asked))
        if "fit" in pressed:
            pos.x, pos.y, camera.zoom = self._fit
        self.is_over |= "quit" in pressed
        if self._player:
            if "next" in pressed:
                self._player.next_tag()
            self._played[tw.Sprite].image = next(self._player.images)


def _opened(name: str) -> tuple[Content, str]:
    file = Path(os.path.abspath(os.path.expanduser(name)))
    if not os.path.isfile(file):
        raise ContentError(f"{name}: there is no such file")
    return Content(root := folder_around(file)), file.relative_to(root).as_posix()


def viewer_for(flags: argparse.Namespace) -> "Viewer | Showroom":
    content, path = _opened(flags.file)
    title, suffix = Path(path).name, Path(path).suffix.lower()
    if suffix not in SPATIAL_SUFFIXES:
        for flag in _SHOWROOM_FLAGS:
            if getattr(flags, flag) is not None:
                raise ContentError(f"{flags.file}: --{flag} is for models and skies. Leave it out.")
        return Viewer(title, subject_of(content, path, flags.level), bool(flags.screenshot))
    from tickwork.ops.showroom import exhibits, showroom  # flat things do not pay for it

    exhibit = (exhibits.sky_exhibit if suffix == ".hdr" else exhibits.model_exhibit)(content, path)
    if flags.sky:
        files = exhibit.files | exhibits.sky_files(*_opened(flags.sky))
        exhibit = exhibit._replace(files=files, is_outdoors=True)
    for note in exhibit.notes:
        Notices().say(f"{flags.file}: {note}")
    return showroom.Showroom(title, exhibit, flags)


def run(flags: argparse.Namespace) -> int:
    viewer = viewer_for(flags)
    options = {"target": "offscreen", "screenshot": flags.screenshot} if flags.screenshot else {}
    welcome, world = (
        Welcome(viewer.game.info(), 0, options=options, paced=False),
        viewer.game.world(),
    )
    with closing(Render()) as render:
        feed = Feed(world, "render", render.start(welcome, Files(viewer.game.content)))
        render.handle(Frame(feed.changes(), drawing=viewer.game.screen(world).shapes))
        if flags.screenshot:
            render.handle(Finish())
        else:
            _show(render, viewer, world, feed)
    return 0


def _show(render: Render, viewer: "Viewer | Showroom", world: tw.World, feed: Feed) -> None:
    tick_ns = time.monotonic_ns()
    while not viewer.is_over:
        time.sleep(max(0, (render.due_ns() or 0) - time.monotonic_ns()) / 1e9)
        now_ns = time.monotonic_ns()
        # After a long hold-up, that time is dropped.
        tick_ns = max(tick_ns, now_ns - TICK_NS * TICKS_PER_SECOND // 4)
        while tick_ns <= now_ns:
            world.step()
            shapes = viewer.game.screen(world).shapes
            render.handle(Frame(feed.changes(), tick=world.tick, drawing=shapes))
            tick_ns += TICK_NS
        for message in render.poll(now_ns):
            if isinstance(message, WindowEvents):
                viewer.hear(message)
            elif isinstance(message, Command) and message.action == "stop":
                return
