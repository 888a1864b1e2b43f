"""Frames, files and a host for driving the renderer with plain calls."""

import time
from io import BytesIO

import numpy as np
from PIL import Image

from tickwork.messages.game import GameInfo
from tickwork.messages.protocol import TICK_NS, Changes, Frame, Welcome

RED, GREEN, BLUE, WHITE = 0xFF0000FF, 0x00FF00FF, 0x0000FFFF, 0xFFFFFFFF
BACKGROUND = 0x102030FF

_SHARED = {"color": ("u4", WHITE), "layer": ("i2", 0)}
_FIELDS = {
    "Box": {"width": ("f4", 4), "height": ("f4", 4), "angle": ("f4", 0), **_SHARED},
    "Circle": {"radius": ("f4", 4), **_SHARED},
    "Sprite": {
        "image": ("u4", 0),
        "scale": ("f4", 1),
        "angle": ("f4", 0),
        "flip_x": ("?", False),
        **_SHARED,
    },
    "Camera": {"zoom": ("f4", 1), **dict.fromkeys(("left", "top", "right", "bottom"), ("f4", 0))},
    "TileMap": {"map": ("u4", 1), "level": ("u4", 0), "layer": ("i2", 0), "layer_step": ("i2", 0)},
}


class FakeHost:
    def __init__(self, files):
        self.files = files
        self.asked = []
        self.beats = 0

    def ask(self, query):
        self.asked.append(query.hash)
        return self.files[query.hash.removeprefix("hash of ")]

    def beat(self):
        self.beats += 1


def start(render, files=None, options=None, paced=True, **game):
    host = FakeHost(files or {})
    hashes = {path: f"hash of {path}" for path in host.files}
    game = {"name": "test", "size": (64, 48), "background": BACKGROUND, "files": hashes, **game}
    options = {"target": "offscreen", **(options or {})}
    render.start(Welcome(GameInfo(**game), seed=0, options=options, paced=paced), host)
    return host


def view(kind, ids, x=0, y=0, **fields):
    """A whole view. One value stands for every row."""

    def column(value, dtype):
        return np.broadcast_to(np.array(value, dtype), len(ids)).copy()

    columns = {"id": column(ids, "i8"), "Pos.x": column(x, "f4"), "Pos.y": column(y, "f4")}
    for name, (dtype, default) in _FIELDS[kind].items():
        columns[f"{kind}.{name}"] = column(fields.pop(name, default), dtype)
    assert not fields
    return {kind: columns}


def keyframe(views=None, names=(), **fields):
    views = {**view("Box", []), **view("Circle", []), **view("Sprite", []), **(views or {})}
    return Frame(Changes(keyframe=True, views=views, names=list(names)), **fields)


def frame(tick, views, **fields):
    return Frame(Changes(views=views), tick=tick, **{"due_ns": tick * TICK_NS, **fields})


def png(pixels):
    file = BytesIO()
    Image.fromarray(np.array(pixels, np.uint8)).save(file, format="PNG")
    return file.getvalue()


def rgb(color):
    return list(color.to_bytes(4, "big")[:3])


def where(pixels, color):
    """Left, top, right and bottom around the pixels of exactly this colour, or None."""
    return extent((pixels == rgb(color)).all(axis=2))


def ink(pixels):
    return extent((pixels != rgb(BACKGROUND)).any(axis=2))


def extent(mask):
    ys, xs = np.nonzero(mask)
    return (xs.min(), ys.min(), xs.max() + 1, ys.max() + 1) if len(xs) else None


def poll_when_due(render):
    time.sleep(max(0, render.due_ns() - time.monotonic_ns()) / 1e9)
    return render.poll(time.monotonic_ns())


def show(render, *frames):
    """The offscreen picture, once the service has nothing more to do."""
    for each in frames:
        render.handle(each)
    while render.due_ns() is not None:
        poll_when_due(render)
    return render.target.read()
