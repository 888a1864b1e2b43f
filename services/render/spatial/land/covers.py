"""What the ground is made of, as the world says or by default."""

from collections.abc import Sequence
from typing import NamedTuple

from tickwork.content.land.description import METRES_MAX, Columns, Relief, records
from tickwork.content.land.forms import COVERS_MAX

WHITE = 0xFFFFFFFF


class Source(NamedTuple):
    """All that decides a cover's images."""

    pattern: str
    albedo: str
    normal: str


class Cover(NamedTuple):
    """As the component."""

    name: str
    color: int = WHITE
    pattern: str = ""
    albedo: str = ""
    normal: str = ""
    roughness: float = 0.9
    tile: float = 4.0
    low: float = -METRES_MAX
    high: float = METRES_MAX
    slope_min: float = 0.0
    slope_max: float = 1.6
    shore: float = 0.0
    coverage: float = 1.0
    patch: float = 20.0
    grass: float = 0.0

    @property
    def source(self) -> Source:
        return Source(self.pattern or self.name, self.albedo, self.normal)


_RANGES = {
    **dict.fromkeys(("roughness", "coverage", "grass"), (0.0, 1.0)),
    **dict.fromkeys(("tile", "patch"), (0.01, METRES_MAX)),
}


def covers_of(columns: Columns, names: Sequence[str], relief: Relief) -> tuple[Cover, ...]:
    return tuple(records(Cover, columns, names, _RANGES, COVERS_MAX)) or _usual(relief)


def _usual(relief: Relief) -> tuple[Cover, ...]:
    snow_line = relief.base + max(0.6 * relief.height, 90.0)
    return (
        Cover("grass", tile=3.0, roughness=1.0, grass=1.0),
        Cover("earth", tile=3.0, slope_min=0.6, coverage=0.15, patch=14.0, grass=0.1),
        Cover("scree", tile=5.0, low=relief.base + 0.2 * relief.height, slope_min=0.56),
        Cover("sand", tile=3.0, slope_max=0.6, shore=0.6),
        Cover("rock", tile=9.0, roughness=0.8, slope_min=0.72),
        Cover("snow", tile=8.0, roughness=0.6, low=snow_line, slope_max=0.95),
    )
