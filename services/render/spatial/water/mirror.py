"""The view from under the water that shows what it reflects."""

from math import hypot, tan

import numpy as np

from tickwork.content.land.ground import Ground
from tickwork.services.render.latest import Latest
from tickwork.services.render.spatial.sight import Sight
from tickwork.services.render.spatial.studio import Named, Studio
from tickwork.services.render.spatial.views import MIRROR, Window
from tickwork.services.render.spatial.wanted import Wanted
from tickwork.services.render.spatial.water.lows import Lows
from tickwork.services.render.spatial.water.showing import EYE_STEP, most_shown, stretches

# The window is this much wider each way than ripples can reach (`SWAY_MAX` in reflection.wgsl).
_MARGIN = 0.16
# Depth is coarse when the eye is nearer to the clipping plane than this many times `near`.
_CLEARANCE_MIN = 0.5


class Mirror:
    def __init__(self, studio: Studio) -> None:
        self._studio = studio
        self._lows: Wanted[Ground, Lows, Lows] = Wanted(
            studio.loader, lambda ground, _: Lows(ground), lambda lows: lows
        )
        # What `_stretches` were found for.
        self._key: tuple[object, ...] = ()
        self._shown = Latest(lambda found, main, _: most_shown(found, main))

    def aim(self, sight: Sight, bodies: np.ndarray) -> float | None:
        """The level that it mirrors, if it is needed."""
        share, view = self._studio.quality.reflection, sight.views[MIRROR]
        if not share or not len(bodies):
            self._lows.want(None)
            self._key, view.resources = (), Named(view=view.resources["view"])
            return None
        lows = self._hiding_land(sight)
        eye = [round(each / EYE_STEP) * EYE_STEP for each in sight.camera.eye.tolist()]
        if self._key != (key := (eye, bodies.tobytes(), lows)):
            self._key, self._stretches = key, stretches(bodies, lows, np.array(eye))
        if (shown := self._shown(self._stretches, sight.main, sight.main.to_clip)) is None:
            return None
        level, (left, bottom, right, top) = shown
        window: Window = (
            max(-right - _MARGIN, -1.0),
            max(bottom - _MARGIN, -1.0),
            min(-left + _MARGIN, 1.0),
            min(top + _MARGIN, 1.0),
        )
        self.show(sight, level, window)
        return level

    def show(self, sight: Sight, level: float, window: Window) -> None:
        share, view = self._studio.quality.reflection, sight.views[MIRROR]
        width, height = (max(round(side * share), 1) for side in sight.main.size)
        view.aim(*_mirrored(sight, level), (width, height), window)
        view.fit_textures(self._studio, 1)

    def _hiding_land(self, sight: Sight) -> Lows | None:
        """None too if the picture begins under the ground, through which one then sees."""
        ground: Ground | None = sight.shared.get("ground")
        self._lows.want(ground)
        if ground is None or self._lows.key is not ground:
            return None
        x, y, z = sight.camera.eye.tolist()
        height, east, south = ground.facet_at(x, z)
        if max(abs(x), abs(z)) > ground.size / 2:
            height, east, south = ground.surroundings.facet_at(x, z)
        room = sight.camera.near * _corner_reach(sight) * hypot(1, east, south)
        return self._lows.value if y - height > room else None


def _corner_reach(sight: Sight) -> float:
    """How far a corner of the view goes for each metre ahead."""
    rise, (width, height) = tan(sight.camera.fov / 2), sight.main.size
    return hypot(1, rise, rise * width / height)


def _mirrored(sight: Sight, level: float) -> tuple[np.ndarray, np.ndarray]:
    """Its projection and its eye. Left and right swap too, which keeps triangles' winding."""
    (x, y, z), share = sight.camera.eye.tolist(), 0.9 / _corner_reach(sight)
    across, up, _, ahead = (
        (a, -b, c, d + 2 * level * b) for a, b, c, d in sight.main.to_clip.tolist()
    )
    # The near plane is the water. Depth falls slowly enough from there to stay over 0 for ever.
    plane = max(level, 2 * level - y + _CLEARANCE_MIN * sight.camera.near)
    depth = ahead[0], ahead[1] - share, ahead[2], ahead[3] + plane * share
    return np.array([[-each for each in across], up, depth, ahead]), np.array((x, 2 * level - y, z))
