"""Point lights, which the GPU sorts into clusters."""

import numpy as np

from tickwork.services.render.spatial.layouts import dtype_of
from tickwork.services.render.spatial.linking import library
from tickwork.services.render.spatial.passes import Computing
from tickwork.services.render.spatial.programs import Kernel
from tickwork.services.render.spatial.sight import Sight, linear, transforms
from tickwork.services.render.spatial.studio import Studio

LAMPS_MAX = 4096
# `LAMP_SLABS` for each axis.
_SLABS = 3 * 256
_REACH_MAX = _INTENSITY_MAX = 1e6
_FLICKER, _SORT = Kernel("light", "flicker_lamps"), Kernel("light", "sort_lamps")


class Lamps:
    def __init__(self, studio: Studio) -> None:
        self._studio, self._counts = studio, studio.uniform("shared", "lamp_counts")
        self._dtype = dtype_of(library("shared"), "Lamp")
        for name in "lamps_given", "lamp_list":
            studio.resources[name] = studio.buffer(LAMPS_MAX * self._dtype.itemsize)
        studio.resources["lamp_bits"] = studio.buffer(_SLABS * LAMPS_MAX // 8)
        self._count = self._words = 0
        # The columns that the GPU has, if no lamp was between two places.
        self._settled: object = None

    def update(self, sight: Sight) -> None:
        columns, moment = sight.columns("PointLight"), sight.moment
        is_moving = moment.lag and moment.before.get("PointLight", columns) is not columns
        if columns is self._settled and not is_moving:
            return
        self._settled = None if is_moving else columns
        lamps = self._lamps(sight) if len(columns["id"]) else ()
        self._counts[...] = self._count, self._words = len(lamps), -(-len(lamps) // 32)
        if self._count:
            self._studio.queue.write_buffer(self._studio.resources["lamps_given"], 0, lamps)

    def sort(self, work: Computing) -> None:
        work.expect(_FLICKER, _SORT)
        if self._count:
            work.run(_FLICKER, (self._count,))
            work.run(_SORT, (_SLABS, self._words))

    def _lamps(self, sight: Sight) -> np.ndarray:
        columns = sight.columns("PointLight")
        fields = [f"PointLight.{name}" for name in ("intensity", "reach", "height", "flicker")]
        numbers = np.array([columns[field] for field in fields])
        intensity, reach, height, flicker = np.where(np.isfinite(numbers), numbers, 0.0)
        lamps = np.empty(len(reach), self._dtype)
        lamps["position"] = transforms(sight.moment, "PointLight")[:, :3]
        lamps["position"][:, 1] += height.clip(-_REACH_MAX, _REACH_MAX)
        lamps["reach"] = np.minimum(reach, _REACH_MAX)
        power = intensity.clip(0, _INTENSITY_MAX)[:, None]
        lamps["color"] = linear(columns["PointLight.color"]) * power
        lamps["wavering"] = (columns["id"] & 0xFFFF) << 16 | (flicker.clip(0, 1) * 0xFFFF).astype(
            int
        )
        shining = np.flatnonzero((intensity > 0) & (reach > 1e-3))
        # A restarted renderer may get the rows in another order, and sums depend on theirs.
        shining = shining[columns["id"][shining].argsort()]
        if len(shining) > LAMPS_MAX:
            self._studio.notices.say(
                f"Only the {LAMPS_MAX} point lights with the lowest ids shine."
            )
        chosen: np.ndarray = lamps[shining[:LAMPS_MAX]]
        return chosen
