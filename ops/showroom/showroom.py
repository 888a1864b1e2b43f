"""A game of one exhibit, which the mouse and the keys turn."""

import argparse
from collections.abc import Collection
from math import radians

import tickwork as tw
from tickwork.content.files import Content
from tickwork.messages.errors import ContentError, suggest
from tickwork.messages.protocol import WindowEvents
from tickwork.messages.quality import Level
from tickwork.messages.window import Place
from tickwork.ops.showroom.exhibits import SKY, Exhibit
from tickwork.ops.showroom.orbit import Orbit
from tickwork.ops.view_keys import Keys

_SIZE = 1280, 720
# For a drag as long as the picture is high, a tick of a held key, and a notch of the wheel.
_DRAG_RADIANS, _KEY_RADIANS = 4.0, 0.03
_KEY_ZOOM, _NOTCH_ZOOM = 1.03, 1.15
_NOTCHES_MAX = 50


class Showroom:
    def __init__(self, title: str, exhibit: Exhibit, flags: argparse.Namespace) -> None:
        self._exhibit, self._keys, self._first_seconds = exhibit, Keys(), flags.time or 0.0
        # The empty name is the rest pose, or the camera that orbits.
        self._clips, self._cameras = [*exhibit.clips, ""], ["", *exhibit.cameras]
        self.clip = self._clips[0]
        if flags.clip is not None:
            self.clip = _chosen(title, "clip", flags.clip, exhibit.clips)
        self.camera = _chosen(title, "camera", flags.camera or "", exhibit.cameras)
        self._is_playing = not flags.screenshot and flags.time is None
        self._turn = (
            (radians(flags.turn[0]), radians(flags.turn[1])) if flags.turn else exhibit.turn
        )
        self._dragged: tuple[str, Place] | None = None
        self.is_over = False
        size = tuple(flags.size or _SIZE)
        self.game = tw.Game(title, (size[0], size[1]), pixel_art=False, scaling="expand")
        self.game.content = Content(None, exhibit.files)
        self.game.pointer()
        self.game.start(self._start)
        self.game.system(self._steer)
        self._is_still = bool(flags.screenshot)
        self._quality: Level = flags.quality or ("high" if self._is_still else "auto")
        self.game.draw(self._draw)
        self._fit()

    def hear(self, events: WindowEvents) -> None:
        self._keys.hear(events)
        for event in events.events:
            if event.what == "wheel":
                self._orbit.zoom(
                    _NOTCH_ZOOM ** min(max(event.wheel[1], -_NOTCHES_MAX), _NOTCHES_MAX)
                )
            elif event.what == "down" and event.place:
                self._dragged = event.key, event.place
            elif event.what == "blur" or (event.what == "up" and event.key.startswith("mouse")):
                self._dragged = None
            elif event.what == "point" and event.place and self._dragged:
                self._drag(*self._dragged, event.place)

    def _drag(self, button: str, start: Place, end: Place) -> None:
        self._dragged, self.camera, height = (button, end), "", self.game.size[1]
        right, up = (
            (end.screen_x - start.screen_x) / height,
            (start.screen_y - end.screen_y) / height,
        )
        if button == "mouse_left":
            self._orbit.turn(-right * _DRAG_RADIANS, -up * _DRAG_RADIANS)
        else:
            self._orbit.slide(right, up)

    def _fit(self) -> None:
        self._orbit = Orbit(self._exhibit, self._turn, self.game.size[0] / self.game.size[1])

    def _start(self, world: tw.World) -> None:
        exposure = tw.Exposure(automatic=self._exhibit.is_outdoors)
        world.spawn(tw.Sky(image=SKY), exposure)
        self._shown, *_ = [world.spawn(*each) for each in self._exhibit.entities]
        self._play(self._first_seconds)
        self._eye = world.spawn(*self._exhibit.cameras.get(self.camera) or self._orbit.lens())

    def _play(self, seconds: float) -> None:
        # Its very end would be its start again.
        seconds = min(seconds, self._exhibit.clips.get(self.clip, 0.0) * 0.99999)
        speed = float(self._is_playing)
        self._shown.add(tw.Pose(self.clip, speed, playing=self.clip, time=seconds))

    def _steer(self, world: tw.World) -> None:
        asked, pressed = self._keys.take()
        right, up = ("right" in asked) - ("left" in asked), ("up" in asked) - ("down" in asked)
        self._orbit.turn(right * _KEY_RADIANS, up * _KEY_RADIANS)
        self._orbit.zoom(_KEY_ZOOM ** (("in" in asked) - ("out" in asked)))
        if "fit" in pressed:
            self._fit()
        if asked & {"left", "right", "up", "down", "fit"}:
            self.camera = ""
        if "camera" in pressed:
            self.camera = _after(self.camera, self._cameras)
        if "next" in pressed:
            self.clip = _after(self.clip, self._clips)
            self._play(0.0)
        if "pause" in pressed:
            self._is_playing = not self._is_playing
            self._shown[tw.Pose].speed = float(self._is_playing)
        self.is_over |= "quit" in pressed
        self._eye.add(*self._exhibit.cameras.get(self.camera) or self._orbit.lens())

    def _draw(self, screen: tw.Screen) -> None:
        screen.quality(self._quality)
        if not self._is_still:
            screen.text(self._label(), (12, 10))

    def _label(self) -> str:
        lines = []
        if self._exhibit.clips:
            length = self._exhibit.clips.get(self.clip, 0.0)
            seconds = self._shown[tw.Pose].time % length if length else 0.0
            playing = f"{self.clip:.80}  {seconds:.2f} of {length:.2f} s"
            lines.append(f"Tab: {playing if self.clip else 'at rest'}")
        if self._exhibit.cameras:
            lines.append(f"C: {f'camera {self.camera:.80}' if self.camera else 'orbit'}")
        return "\n".join(lines)


def _chosen(title: str, kind: str, name: str, known: Collection[str]) -> str:
    if name and name not in known:
        remedy = suggest(name, known) if known else "It has none."
        raise ContentError(f"{title}: there is no {kind} named {name[:200]!r}. {remedy}")
    return name


def _after(name: str, names: list[str]) -> str:
    return names[(names.index(name) + 1) % len(names)]
