"""`picking`: what a click in the editor costs among 100,000 entities, before the host is asked."""

from collections.abc import Iterator
from functools import partial

import numpy as np

from tickwork.ops.bench.measure import Row, race, row
from tickwork.services.editor.viewport.lenses import DeepLens, FlatLens
from tickwork.services.editor.viewport.shapes import shapes_of
from tickwork.services.editor.viewport.solids import solids_of
from tickwork.services.render.playback import Views
from tickwork.services.render.spatial.sight import TRANSFORM
from tickwork.services.render.spatial.views import axes

COUNT, _FEW = 100_000, 1000
_PIXEL = np.array([320.0, 180.0])


def _views(count: int) -> Views:
    numbers = np.random.default_rng(1).uniform(0, 1, (7, count)).astype(np.float32)
    x, y, angle, size = numbers[:4] * np.array([[640], [360], [6], [8]], np.float32)
    ids, zeros = np.arange(count), np.zeros(count, np.int16)
    box = {"Box.width": size, "Box.height": size, "Box.angle": angle, "Box.layer": zeros}
    model = {"Model.name": zeros, "Model.hidden": zeros > 0, "Model.stretch": numbers[:3].T}
    place = dict(zip(TRANSFORM, (x - 320, size, y, *numbers[3:]), strict=True))
    return {"Box": {"id": ids, "Pos.x": x, "Pos.y": y} | box, "Model": {"id": ids} | place | model}


def _cubes(names: np.ndarray) -> np.ndarray:
    return np.array([[(-0.5,) * 3, (0.5,) * 3]], np.float32).take(names, axis=0)


def _click_in_2d(views: Views) -> object:
    return shapes_of(views, _cubes, ()).under(FlatLens(np.zeros(2), 1.0), _PIXEL)


def _click_in_3d(views: Views) -> object:
    lens = DeepLens.filling((0, 0, 640, 360), np.array([0.0, 20, 0]), axes(0, -0.3, 0), 1.0)
    return solids_of(views, _cubes).under(lens, _PIXEL)


def picking() -> Iterator[Row]:
    for name, click in ("2D", _click_in_2d), ("3D", _click_in_3d):
        many, few = race(*(partial(click, _views(count)) for count in (COUNT, _FEW)))
        yield row(f"a click in {name}", many, f"among {_FEW:,}", few, limit_ms=50)
