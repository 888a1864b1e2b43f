"""What a cell's value stands for."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from types import MappingProxyType
from typing import Any

from tickwork.kernel.errors import WorldError
from tickwork.messages.drawing import ColorLike, pack_color

LEGEND_MAX = 65_536
STACK_MAX = 16


@dataclass(frozen=True, slots=True)
class Tile:
    """`image` names an image, a sheet's frame or tag, a clip or a tileset's tile, or several from
    back to front. `color` tints them, or fills the cell if there is none.

    The rest are as a collider's. A tile that is neither solid, one-way nor a sensor has none.
    """

    image: str | Sequence[str] = ()
    color: ColorLike | None = None
    solid: bool = False
    one_way: bool = False
    sensor: bool = False
    # The left, top, width and height of the tile in its image, which is by default all of it.
    part: tuple[int, int, int, int] | None = None
    friction: float = 0.6
    restitution: float = 0.0
    category: int = 1
    mask: int = -1
    reports: bool = False

    def __post_init__(self) -> None:
        """Each field gets its one saved form, so that equal tiles hash alike."""
        try:
            fields = self._tidied()
        except (TypeError, ValueError) as error:
            raise WorldError(f"a tile is wrong: {error}") from None
        for name, value in fields.items():
            object.__setattr__(self, name, value)

    def _tidied(self) -> dict[str, Any]:
        images = (self.image,) if isinstance(self.image, str) else tuple(self.image)
        if len(images) > STACK_MAX or not all(type(each) is str for each in images):
            raise ValueError(f"its image is a name, or up to {STACK_MAX}, not {self.image!r}")
        if self.part is not None and (len(self.part) != 4 or min(self.part[2:]) < 1):
            raise ValueError(f"its part is (left, top, width, height), not {self.part!r}")
        if not (0 <= self.friction <= 1e6 and 0 <= self.restitution <= 1e6):
            raise ValueError("its friction and restitution must be from 0 to 1,000,000")
        if not all(type(at) is int and -(2**32) <= at < 2**32 for at in (self.category, self.mask)):
            raise ValueError("its category and mask are whole numbers of 32 bits")
        return {
            "image": tuple(filter(None, images)),
            "color": None if self.color is None else pack_color(self.color),
            "part": self.part and tuple(map(int, self.part)),
            **{
                name: bool(getattr(self, name))
                for name in ("solid", "one_way", "sensor", "reports")
            },
            **{name: float(getattr(self, name)) for name in ("friction", "restitution")},
            **{name: getattr(self, name) % 2**32 for name in ("category", "mask")},
        }

    @property
    def is_shown(self) -> bool:
        return bool(self.image) or self.color is not None

    def collider_options(self) -> dict[str, Any] | None:
        names = ("one_way", "sensor", "friction", "restitution", "category", "mask", "reports")
        collides = self.solid or self.one_way or self.sensor
        return {name: getattr(self, name) for name in names} if collides else None


# A string is short for a tile with that image, or with that colour if it begins with "#".
Legend = Mapping[Any, Tile | str]
NO_LEGEND: Legend = MappingProxyType({})


def tiles_of(legend: Legend) -> dict[Any, Tile]:
    if not isinstance(legend, Mapping) or len(legend) > LEGEND_MAX:
        raise WorldError(f"a legend is a dict of up to {LEGEND_MAX:,} values and their tw.Tile")
    return {value: _tile(value, given) for value, given in legend.items()}


def _tile(value: Any, given: object) -> Tile:
    if isinstance(given, str):
        return Tile(color=given) if given.startswith("#") else Tile(given)
    if not isinstance(given, Tile):
        raise WorldError(
            f"the legend has {given!r} for {value!r}. Give a tw.Tile, an image's name or '#rrggbb'."
        )
    return given
