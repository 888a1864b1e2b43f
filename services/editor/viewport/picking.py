"""From a click or a dragged box to the selection, and from the selection to what is drawn."""

from typing import NamedTuple

import numpy as np

from tickwork.messages.editing import Identify, Locate, Placed, Target
from tickwork.services.editor.bench import Bench
from tickwork.services.editor.viewport.grips import Rig
from tickwork.services.editor.viewport.ink import MARKER_PX
from tickwork.services.editor.viewport.lenses import Area, are_inside
from tickwork.services.editor.viewport.picture import Picture
from tickwork.services.editor.viewport.shapes import Shapes
from tickwork.services.editor.viewport.solids import Solids

# Of more than these, an even sample is drawn. All can be picked and edited.
OUTLINES_MAX = MARKERS_MAX = 256


class Markers(NamedTuple):
    """Those in the picture that have a place and show nothing."""

    ids: np.ndarray
    pixels: np.ndarray

    @classmethod
    def of(cls, picture: Picture, ids: np.ndarray, places: np.ndarray) -> "Markers":
        pixels = picture.lens.pixels(places)
        inside = are_inside(pixels, picture.area)
        return cls(ids[inside], pixels[inside])

    def drawn(self, bench: Bench) -> np.ndarray:
        """The pixels of those that can be edited."""
        step = _step(len(self.ids), MARKERS_MAX)
        targets = _identified(bench, self.ids[::step])
        return self.pixels[::step][[each is not None for each in targets]]


class Chosen(NamedTuple):
    """The selection, or a sample of it, as far as it has a place."""

    placed: list[Placed]
    places: np.ndarray
    looks: Shapes | Solids

    @classmethod
    def of(cls, bench: Bench, picture: Picture) -> "Chosen":
        sample = bench.selection[:: -_step(len(bench.selection), OUTLINES_MAX)]
        found: list[Placed] = bench.read(Locate(sample)) if sample else []
        placed = [each for each in found if (each.z is None) == picture.is_flat]
        places = np.array([(each.x, each.y, each.z or 0.0) for each in placed]).reshape(-1, 3)
        return cls(placed, places, picture.looks_of([each.entity for each in placed]))

    @property
    def rig(self) -> Rig:
        pivot = (self.places.min(axis=0) + self.places.max(axis=0)) / 2
        is_alone = len(self.placed) == 1 and len(self.looks.ids)
        return Rig(pivot, self.looks.own_axes()) if is_alone else Rig(pivot)

    @property
    def unseen_places(self) -> np.ndarray:
        shown = set(self.looks.ids.tolist())
        return self.places[[each.entity not in shown for each in self.placed]]

    @property
    def extremes(self) -> np.ndarray:
        return np.concatenate((self.places, self.looks.extremes()))


def targets_under(
    bench: Bench, picture: Picture, markers: Markers, pixel: np.ndarray
) -> list[Target]:
    """Topmost first. Markers lie over all that is seen."""
    marked = markers.ids[np.abs(markers.pixels - pixel).max(axis=1) <= MARKER_PX]
    return _targets(bench, marked, picture.looks.under(picture.lens, pixel))  # type: ignore[arg-type]


def targets_within(bench: Bench, picture: Picture, markers: Markers, area: Area) -> list[Target]:
    marked = markers.ids[are_inside(markers.pixels, area)]
    return _targets(bench, marked, picture.looks.within(picture.lens, area))  # type: ignore[arg-type]


def after_click(selection: list[Target], under: list[Target], adds: bool) -> list[Target]:
    """A click on the one that is selected takes the next below. `adds` toggles the top one."""
    if not under:
        return selection if adds else []
    if adds:
        rest = [each for each in selection if each != under[0]]
        return rest if len(rest) < len(selection) else [*rest, under[0]]
    if len(selection) == 1 and selection[0] in under:
        return [under[(under.index(selection[0]) + 1) % len(under)]]
    return under[:1]


def _targets(bench: Bench, *ids: np.ndarray) -> list[Target]:
    found = _identified(bench, np.concatenate(ids))
    return [each for each in dict.fromkeys(found) if each is not None]


def _identified(bench: Bench, ids: np.ndarray) -> list[Target | None]:
    """In the live world, each entity stands for itself."""
    found: list[Target | None] = ids.tolist()
    return bench.read(Identify(ids.tolist())) if found and bench.status.level else found


def _step(count: int, most: int) -> int:
    return max(-(-count // most), 1)
