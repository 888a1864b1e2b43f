"""Taking land down into the sea."""

import numpy as np

from tickwork.content.land.description import Relief
from tickwork.content.land.noise import Grid, axis, doubled, layered, ramp


def has_sea(relief: Relief) -> bool:
    return bool(relief.island or relief.coast)


def shelf(relief: Relief) -> float:
    """The height of the sea's bed, far out."""
    return relief.sea - 2 * relief.strand - min(0.08 * relief.fall, 30.0)


def with_shores(relief: Relief, heights: Grid) -> Grid:
    """Heights are scaled towards the shelf, so low ground ends in a beach and high in a cliff."""
    if not has_sea(relief):
        return heights
    bed = shelf(relief)
    above = (heights - bed) * _kept(relief) + (bed - relief.sea)
    if relief.strand:
        # A fifth as steep at the water line, and as it was from twice the strand away.
        above *= 0.2 + 0.8 * ramp(abs(above), 0.0, 2 * relief.strand + 1e-3)
    return above + relief.sea


def _kept(relief: Relief) -> Grid:
    """1 inland, and 0 out at sea."""
    line = axis(relief.cells, relief.size)
    x, z = line[None, :], line[:, None]
    # It makes bays and headlands, and is 0 at both ends of the fall so that those stay as given.
    wander = _wander(relief)

    def falling(beyond: Grid, fall: float) -> Grid:
        share = np.clip(beyond / max(fall, 0.01), 0, 1)
        return ramp(share + wander * share * (1 - share), 1.0, 0.0)

    kept = np.ones_like(wander)
    if relief.island:
        kept *= falling(np.sqrt(x * x + z * z) - relief.island, relief.fall)
    if relief.coast:
        inland = relief.size / 2 - relief.coast
        out_x, out_z = np.maximum(abs(x) - inland, 0), np.maximum(abs(z) - inland, 0)
        kept *= falling(np.sqrt(out_x * out_x + out_z * out_z), min(relief.fall, relief.coast))
    return kept


def _wander(relief: Relief) -> Grid:
    line = axis(min(relief.cells, 128), 7.0)
    wander = 1.3 * layered(line[None, :], line[:, None], relief.seed + 77, 3)
    while len(wander) <= relief.cells:
        wander = doubled(wander)
    return wander
