"""The placements in view, as one more view for `Entities`, so that they sort among entities.

Its columns stay the same objects, and so are not uploaded again, until a camera has moved far or
something is harvested.
"""

from collections.abc import Iterator, Mapping, Sequence

import numpy as np

from tickwork.messages import draws
from tickwork.messages.notices import Notices
from tickwork.messages.placements import Spread, Standing, drawn
from tickwork.messages.scatter import Bounds, Head, Layer, SentScatter
from tickwork.services.render.atlas import Region
from tickwork.services.render.camera import Eye
from tickwork.services.render.entities import PLACEMENT
from tickwork.services.render.images import Images
from tickwork.services.render.latest import Latest
from tickwork.services.render.playback import Columns, Moment, Views

DRAWN_MAX = 2**20
# What is held reaches this many times as far as a camera sees, and may come to reach the second.
_AHEAD, _AHEAD_MAX = 1.5, 3.0
# As in entities.wgsl.
_HAS_IMAGE = 1 << 31


class Scatters:
    def __init__(self, images: Images, notices: Notices) -> None:
        self._images, self._lease, self._notices = images, images.lease(), notices
        self._spreads: dict[int, tuple[np.ndarray, Spread]] = {}
        self._areas: list[Bounds] = []
        self._view, self._joined = Latest(self._make_view), Latest(_joined)

    def added_to(self, moment: Moment, eyes: Sequence[Eye]) -> Moment:
        if len(eyes) != len(self._areas) or not all(map(_serves, self._areas, eyes)):
            self._areas = [_around(eye, _AHEAD) for eye in eyes]
        view = self._view(moment.scatters, self._areas, self._images.revision)
        return moment._replace(views=self._joined(moment.views, view)) if view else moment

    def _make_view(
        self, scatters: Mapping[int, SentScatter], areas: list[Bounds], _revision: int
    ) -> Columns:
        self._follow(scatters)
        layers = [layer for sent in scatters.values() for layer in sent.head.recipe.layers]
        names = {variant.image for layer in layers for variant in layer.variants}
        regions = self._lease.hold(sorted(names - {""}))
        parts = [_columns(*each, regions) for each in self._in_view(scatters, areas)]
        if not parts:
            return {}
        view = {key: np.concatenate([part[key] for part in parts]) for key in parts[0]}
        # Ties within a layer go by id, so these lie under its entities.
        return view | {"id": np.arange(-len(view["Pos.x"]), 0)}

    def _follow(self, scatters: Mapping[int, SentScatter]) -> None:
        kept, self._spreads = self._spreads, {}
        for entity, sent in sorted(scatters.items()):
            is_known = entity in kept and kept[entity][0] is sent.data
            known = kept[entity] if is_known else (sent.data, Spread(sent.head, sent.data))
            self._spreads[entity] = known

    def _in_view(
        self, scatters: Mapping[int, SentScatter], areas: list[Bounds]
    ) -> Iterator[tuple[Head, Layer, Standing]]:
        room = DRAWN_MAX
        for entity, (_, spread) in self._spreads.items():
            for layer in spread.layers.values() if scatters[entity].visible and areas else ():
                if all(variant.model for variant in layer.variants):
                    continue
                near = [spread.near(layer, area) for area in areas]
                rows = near[0] if len(near) == 1 else np.unique(np.concatenate(near))
                if len(rows) > room:
                    self._notices.say(f"Only {DRAWN_MAX} placements are drawn at once. Zoom in.")
                if len(rows := rows[:room]):
                    room -= len(rows)
                    tombstones = scatters[entity].tombstones
                    yield spread.head, layer, spread.standing(layer, rows, tombstones)


def _joined(views: Views, view: Columns) -> Views:
    return {**views, PLACEMENT: view}


def _around(eye: Eye, times: float) -> Bounds:
    across, down = eye.half_width * times, eye.half_height * times
    return eye.x - across, eye.y - down, eye.x + across, eye.y + down


def _serves(area: Bounds, eye: Eye) -> bool:
    left, top, right, bottom = _around(eye, 1.0)
    covers = area[0] <= left and area[1] <= top and area[2] >= right and area[3] >= bottom
    return covers and area[2] - area[0] <= (right - left) * _AHEAD_MAX


def _columns(head: Head, layer: Layer, each: Standing, regions: Mapping[str, Region]) -> Columns:
    spots = [regions.get(variant.image, (0, 0, 1, 1)) for variant in layer.variants]
    corners, sizes = np.array(spots, np.uint16).view(np.uint32).T
    corners |= np.array([_HAS_IMAGE * bool(variant.image) for variant in layer.variants], np.uint32)
    # An image that is still loading has no size, nor has a model.
    sizes = sizes * np.array([not variant.model for variant in layer.variants])
    twice = 2.0 * (sizes != 0).take(each.variant)
    depth = min(max(head.layer + layer.draw_layer, -(2**15)), 2**15 - 1)
    own = {
        "angle": each.angle.astype(np.float32),
        "width": (each.half_x * twice).astype(np.float32),
        "height": (each.half_y * twice).astype(np.float32),
        "color": tinted(head, layer, each),
        "corner": corners.take(each.variant),
        "size": sizes.take(each.variant),
        "layer": np.full(len(each.id), depth, np.int16),
    }
    places = {"Pos.x": each.x.astype(np.float32), "Pos.y": each.y.astype(np.float32)}
    return places | {f"{PLACEMENT}.{name}": column for name, column in own.items()}


def tinted(head: Head, layer: Layer, each: Standing) -> np.ndarray:
    """The one reader of the cosmetic domain."""
    colors = np.array([variant.color for variant in layer.variants], "<u4").take(each.variant)
    light = 1 - layer.shade * draws.unit(drawn(head.seed, head.room, "cosmetic", each.id))
    channels = colors.view(np.uint8).reshape(-1, 4)[:, 1:]  # alpha is the lowest byte
    channels[...] = channels * light[:, None] + 0.5
    return colors
