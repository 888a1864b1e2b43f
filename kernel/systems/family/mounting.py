"""Making a child's collider one more shape of the nearest ancestor that physics moves.

It then keeps up within a step, and never meets its own body.
"""

import numpy as np

from tickwork.kernel.errors import WorldError
from tickwork.kernel.identity import describe
from tickwork.kernel.systems.animation.access import Targets
from tickwork.kernel.systems.family.frames import Frame
from tickwork.kernel.systems.family.lineage import Lineage, differs, store
from tickwork.kernel.systems.physics.character import Character
from tickwork.kernel.systems.physics.components import Body, Collider
from tickwork.kernel.table import Table

_OFFSET = ("Collider.x", "Collider.y", "Collider.angle")
_NEITHER, _BODY, _CHARACTER = range(3)


def bodies_of(lineage: Lineage, roots: Targets, first: int) -> tuple[np.ndarray, np.ndarray]:
    """For each row of the lineage, what moves it, and its body's angle."""
    count = lineage.count + len(lineage.roots)
    kinds, angles = np.zeros(count, np.uint8), np.zeros(count, np.float32)
    children = [(table, span, slice(table.count)) for table, span in lineage.spans]
    for start, parts in ((0, children), (lineage.count + first, roots.parts)):
        for table, chosen, rows in parts:
            if Body in table.components:
                kinds[start:][chosen] = _BODY
                angles[start:][chosen] = table.columns["Body.angle"].data[rows]
            elif Character in table.components:
                kinds[start:][chosen] = _CHARACTER
    return kinds, angles


def mount(
    lineage: Lineage,
    local: Frame,
    frames: Frame,
    kinds: np.ndarray,
    angles: np.ndarray,
) -> None:
    # Measured from the body, and not from the world and back, whose rounding would make each
    # collider change on every tick.
    zeros = np.zeros(len(kinds), np.float32)
    within = Frame(zeros, zeros, frames.angle - angles, frames.scale, frames.flip_x).copy()
    bodies = np.where(kinds, np.arange(len(kinds)), -1)
    upright, loose = lineage.read("Child.upright"), lineage.read("Child.loose")
    for rows, parents, which in lineage.levels:
        above = parents[which]
        rides = (bodies[above] >= 0) & ~loose[rows]
        bodies[rows] = np.where(rides, bodies[above], bodies[rows])
        frame = within.take(above).upright(upright[rows], -angles[bodies[above]])
        within.put(rows, frame.outward(local.take(rows)).where(rides, within.take(rows)))
    ids = np.concatenate((lineage.ids, lineage.roots, [0]))
    for table, span in lineage.spans:
        if Collider in table.components and not loose[span].all():
            _mount(table, within.take(span), ids[bodies[span]], ~loose[span])
            on_character = (bodies[span] >= 0) & (kinds[bodies[span]] == _CHARACTER) & ~loose[span]
            _refuse_solid(table, on_character, lineage.ids[span])


def _mount(table: Table, within: Frame, bodies: np.ndarray, rides: np.ndarray) -> None:
    columns = {key: column.data[: table.count] for key, column in table.columns.items()}
    # One that the game gave a `body` of its own is left there.
    rides &= (columns["Collider.body"] == columns["Child.mount"]) | (columns["Collider.body"] == 0)
    now, kept = np.array([columns[key] for key in _OFFSET]), columns["Child.mounting"].T
    own = np.where(differs(now, kept[3:].copy()), now, kept[:3])
    offsets = np.where(rides, np.array(within.outward(Frame(*own))[:3], np.float32), now)
    for key, values in zip(_OFFSET, offsets, strict=True):
        store(table, key, values)
    store(table, "Child.mounting", np.where(rides, np.vstack((own, offsets)), kept).T.copy())
    for key in ("Child.mount", "Collider.body"):
        store(table, key, np.where(rides, bodies, columns[key]))


def _refuse_solid(table: Table, on_character: np.ndarray, ids: np.ndarray) -> None:
    if (solid := on_character & ~table.columns["Collider.sensor"].data[: table.count]).any():
        raise WorldError(
            f"{describe(int(ids[solid.argmax()]))} is a solid child of a Character, which walks "
            "with its own shape alone. Give its Collider `sensor=True`."
        )
