"""The covers on the GPU: their images, and the numbers that go with them."""

from collections.abc import Collection, Sequence
from typing import Any, NamedTuple

import numpy as np

from tickwork.content.land.noise import mixed
from tickwork.services.render.loader import Read
from tickwork.services.render.spatial.land.covers import WHITE, Cover, Source
from tickwork.services.render.spatial.land.maps import layers
from tickwork.services.render.spatial.land.swatches import Swatch, crags, swatch_of
from tickwork.services.render.spatial.sight import linear
from tickwork.services.render.spatial.studio import Studio


class Swatches(NamedTuple):
    each: list[Swatch]
    crags: list[np.ndarray]
    faults: list[str]


def load_swatches(sources: Sequence[Source], files: Collection[str], read: Read) -> Swatches:
    swatches, faults = zip(*(swatch_of(source, files, read) for source in sources), strict=True)
    return Swatches(list(swatches), crags(), [fault for some in faults for fault in some])


class Palette:
    def __init__(self, studio: Studio, swatches: Swatches) -> None:
        for fault in swatches.faults:
            studio.notices.say(fault)
        self._means = [(each.mean, each.is_pattern) for each in swatches.each]
        self.resources = {
            "cover_albedos": layers(studio, "rgba8unorm", [each.albedos for each in swatches.each]),
            "cover_bumps": layers(studio, "rgba8unorm", [each.bumps for each in swatches.each]),
            "crags": layers(studio, "rgba8unorm", [swatches.crags]),
        }

    def fill(self, record: Any, covers: Sequence[Cover], painted: list[str], blades: int) -> None:
        """`record` is the shaders' `palette`, and `blades` the colour of the `Grass`."""
        record[...] = 0
        record["count"] = len(covers)
        for index, cover in enumerate(covers):
            (mean, is_pattern), row = self._means[index], record["covers"][index]
            gain = linear(cover.color)
            if is_pattern and cover.color != WHITE:
                gain /= mean
            # The ground takes the colour too, so that no edge shows where the blades end.
            gain *= 1 + (linear(blades) - 1) * cover.grass
            row["gain"], row["mean"] = gain, gain * mean
            row["paint"] = painted.index(cover.name) if cover.name in painted else -1
            row["patch_width"] = cover.patch
            for field in set(Cover._fields) & set(row.dtype.names):
                row[field] = getattr(cover, field)
        # A few blades on bare soil are strays from the meadow, and have its colour.
        rows = record["covers"]
        meadow, own = rows["mean"][rows["grass"].argmax()], (2 * rows["grass"]).clip(0, 1)[:, None]
        rows["blades"] = mixed(meadow, rows["mean"], own)
