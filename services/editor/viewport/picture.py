"""What the last painted picture holds, and where on the screen."""

from collections.abc import Sequence
from functools import cached_property
from math import atan

import numpy as np

from tickwork.messages.game import GameInfo
from tickwork.services.editor.viewport.cameras import DeepCamera, FlatCamera
from tickwork.services.editor.viewport.lenses import AXES, Area, DeepLens, FlatLens, Lens, on_plane
from tickwork.services.editor.viewport.shapes import Shapes, shapes_of
from tickwork.services.editor.viewport.solids import Solids, solids_of
from tickwork.services.render.entities import KINDS
from tickwork.services.render.painter import Painter
from tickwork.services.render.playback import Columns, Moment, Views
from tickwork.services.render.spatial.sight import camera_of
from tickwork.services.render.window3d import camera_row

_FLAT_PLACE = ["Pos.x", "Pos.y"]
_DEEP_PLACE = ["Transform.x", "Transform.y", "Transform.z"]
# Everything that has a place, with a look or without.
VIEWS = {"editor:Pos": _FLAT_PLACE, "editor:Transform": _DEEP_PLACE}
# The metres along a ray at which the terrain is looked for.
_PACES = np.geomspace(0.1, 1e4, 2048)
# How far off a thing is put when the pointer is over the sky.
_MIDAIR_METRES = 10.0


class Picture:
    """A world with a `Camera3D` is edited in 3D, and any other in 2D."""

    def __init__(
        self, game: GameInfo, painter: Painter, moment: Moment, corner: tuple[float, float]
    ) -> None:
        assert painter.framing
        self._game, self._painter, self.moment = game, painter, moment
        shot, row = painter.framing.shots[0], camera_row(moment)
        x, y, width, height = painter.framing.viewport[1:5]
        left, top = corner[0] + x, corner[1] + y
        self.area: Area = left, top, left + width, top + height
        self.size, self.is_flat = np.array([width, height]), row is None
        self.lens: Lens
        # One that shows just this picture.
        self.camera: FlatCamera | DeepCamera
        if row is None:
            self.lens = FlatLens(np.add(corner, shot.origin), shot.scale)
            self.camera = FlatCamera(shot.eye.x, shot.eye.y, shot.eye.zoom)
        else:
            eye, turn, fov, near, _ = camera_of(moment, row)
            self.lens = DeepLens.filling(self.area, eye, turn, fov)
            # The editor's own camera has no bars, and so sees as much more as they hide.
            whole_fov = 2 * atan(painter.framing.viewport.target[1] / 2 / self.lens.focal)
            self.camera = DeepCamera.like(eye, turn[2], whole_fov, near)

    @cached_property
    def looks(self) -> Shapes | Solids:
        return self._looks_in(self.moment.views)

    def looks_of(self, entities: Sequence[int]) -> Shapes | Solids:
        """Far quicker than `looks` in a large world."""
        kinds, views = (*KINDS, "Style") if self.is_flat else ("Model",), self.moment.views
        return self._looks_in(
            {kind: _only(views[kind], entities) for kind in kinds if kind in views}
        )

    def unseen(self) -> tuple[np.ndarray, np.ndarray]:
        """The ids and the places of those that have a place and show nothing."""
        name = "editor:Pos" if self.is_flat else "editor:Transform"
        if not len((view := self.moment.views.get(name, {})).get("id", ())):
            return np.empty(0, np.int64), np.empty((0, 3))
        ids = view["id"].view(np.int64)
        rows = np.flatnonzero(~np.isin(ids, self._shown_ids()))
        places = np.zeros((len(rows), 3))
        for axis, key in enumerate(VIEWS[name]):
            places[:, axis] = view[key][rows]
        return ids[rows], places

    def spot(self, pixel: np.ndarray) -> np.ndarray:
        """The point that is seen there: in 3D on a model's bounds, the terrain or the ground."""
        ray = self.lens.ray(pixel)
        if self.is_flat:
            return np.append(ray.start[:2], 0.0)
        assert isinstance(self.looks, Solids)
        lengths = self.looks.hits(ray)[1].tolist()
        if (scene := self._painter.window3d.scene) and (land := scene.land.held):
            x, y, z = (ray.start + ray.way * _PACES[:, None]).T
            lengths += _PACES[y <= land.ground.height_at(x, z)][:1].tolist()
        if not lengths and (level := on_plane(ray, np.zeros(3), AXES[1])) is not None:
            return level
        return np.asarray(ray.start + ray.way * min(lengths, default=_MIDAIR_METRES))

    def _shown_ids(self) -> np.ndarray:
        views = self.moment.views
        kinds, hider = (KINDS, "Style") if self.is_flat else (("Model",), "Model")
        ids = np.concatenate([_ids(views.get(kind, {})) for kind in kinds])
        hidden = _ids(views.get(hider, {}))[views.get(hider, {}).get(f"{hider}.hidden", [])]
        return ids[~np.isin(ids, hidden)] if len(hidden) else ids

    def _looks_in(self, views: Views) -> Shapes | Solids:
        if self.is_flat:
            return shapes_of(views, self._image_sizes, self._game.y_sort)
        return solids_of(views, self._model_bounds)

    def _image_sizes(self, indices: np.ndarray) -> np.ndarray:
        sizes = np.zeros((indices.max() + 1, 2), np.float32)
        for index, name in self._named(indices):
            sizes[index] = self._painter.image_size(name)
        return sizes.take(indices, axis=0)

    def _model_bounds(self, indices: np.ndarray) -> np.ndarray:
        bounds = np.full((indices.max() + 1, 2, 3), np.nan, np.float32)
        scene = self._painter.window3d.scene
        for index, name in self._named(indices):
            if scene and (stored := scene.meshes.store.models.get(name)):
                bounds[index] = stored.bounds[:2]
        return bounds.take(indices, axis=0)

    def _named(self, indices: np.ndarray) -> list[tuple[int, str]]:
        names = self.moment.names
        used = np.flatnonzero(np.bincount(indices)[: len(names)]).tolist()
        return [(index, names[index]) for index in used]


def _ids(view: Columns) -> np.ndarray:
    return view.get("id", np.empty(0, np.int64)).view(np.int64)


def _only(view: Columns, entities: Sequence[int]) -> Columns:
    rows = np.flatnonzero(np.isin(_ids(view), entities))
    return {key: column[rows] for key, column in view.items()}
