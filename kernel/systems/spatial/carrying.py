"""Placing what is mounted on another entity, and cameras that orbit one."""

import numpy as np

from tickwork.kernel.entity import Entities, Entity
from tickwork.kernel.errors import WorldError
from tickwork.kernel.identity import SLOT_MASK
from tickwork.kernel.systems.animation.access import Targets, alive
from tickwork.kernel.systems.spatial.angles import along, angles_of, axes_of, sin_cos, wrapped
from tickwork.kernel.systems.spatial.bodies import Mount, Orbit
from tickwork.kernel.systems.spatial.orbiting import orbit
from tickwork.kernel.systems.spatial.sheets import sheet_of, sound
from tickwork.kernel.systems.spatial.transforms import Transform
from tickwork.kernel.world import World
from tickwork.messages.viewing import TELEPORT_EVENT, teleported

DEPTH_MAX = 64
_FIELDS = ("x", "y", "z", "yaw", "pitch", "roll", "scale")


def step(world: World) -> None:
    events = [data for data in world.events(TELEPORT_EVENT) if "carried" not in data]
    jumped = {each for data in events for each in teleported(data, Entity)}
    told = set(jumped)
    _destroy_orphans(world)
    place(world, jumped)
    if carried := sorted(jumped - told):
        world.emit(TELEPORT_EVENT, entities=Entities(world, np.array(carried)), carried=True)


def place(world: World, jumped: set[int]) -> None:
    """Whatever is carried by one that has `jumped` joins those."""
    cameras = sheet_of(world, Orbit, Transform, without=(Mount,))
    if not world.storage.matching((Mount, Transform)):
        orbit(world, cameras, jumped)
        return
    mounts = _Mounts(world, jumped)
    # A camera may follow a mount, and carry others.
    mounts.place(cameras.ids())
    orbit(world, cameras, jumped)
    mounts.place(np.empty(0, np.int64))
    if len(waiting := mounts.ids[mounts.waits]):
        raise WorldError(
            f"{world.entity(waiting.min())!r} is mounted on a ring of mounts, or on a chain of "
            f"over {DEPTH_MAX}. Take one Mount's parent away."
        )


def _destroy_orphans(world: World) -> None:
    sheet = sheet_of(world, Mount)
    while sheet.count:
        parents = sheet.stored("Mount.parent")
        if not np.count_nonzero(is_orphan := (parents != 0) & ~alive(world, parents)):
            return
        ids = sheet.ids()[is_orphan]
        if not len(ids := ids[alive(world, ids)]):
            return
        world.destroy(Entities(world, ids))


class _Mounts:
    def __init__(self, world: World, jumped: set[int]) -> None:
        self._world, self._jumped = world, jumped
        self._sheet = sheet = sheet_of(world, Mount, Transform)
        self.ids, self._parents = sheet.ids(), sheet.stored("Mount.parent")
        self._offsets = sheet.floats((Mount, " ".join((*_FIELDS, "upright"))))
        self.waits = alive(world, self._parents)

    def place(self, unplaced: np.ndarray) -> None:
        """Generation by generation, all but those that hang from the `unplaced`."""
        for _ in range(DEPTH_MAX):
            if not np.count_nonzero(self.waits):
                return
            later = np.sort(np.concatenate((unplaced, self.ids[self.waits])))
            nearest = later.take(later.searchsorted(self._parents), mode="clip")
            if not np.count_nonzero(is_ready := self.waits & (nearest != self._parents)):
                return
            self.waits &= ~is_ready
            self._place(is_ready)

    def _place(self, is_ready: np.ndarray) -> None:
        parents = Targets(self._world, self._parents[is_ready] & SLOT_MASK)
        frames = np.zeros((len(_FIELDS), len(is_ready)))
        found = np.zeros((len(_FIELDS), np.count_nonzero(is_ready)))
        for table, chosen, rows in parents.parts:
            for values, name in zip(
                found, _FIELDS if Transform in table.components else (), strict=False
            ):
                values[chosen] = table.columns[f"Transform.{name}"].data[rows]
        frames[:, is_ready] = sound(_composed(sound(found), self._offsets[:, is_ready]))
        is_ready[is_ready] = parents.having(Transform)
        self._sheet.put(Transform, dict(zip(_FIELDS, frames, strict=True)), is_ready)
        if self._jumped:
            is_carried = is_ready & np.isin(self._parents, list(self._jumped))
            self._jumped.update(self.ids[is_carried].tolist())


def _composed(parent: np.ndarray, offset: np.ndarray) -> np.ndarray:
    """Both have a row for each of `_FIELDS`, and the offset one for `upright`."""
    (x, y, z), (sine, cosine) = offset[:3] * parent[6], sin_cos(parent[3])
    place = x * cosine + z * sine, y, z * cosine - x * sine
    found = np.array([*place, wrapped(parent[3] + offset[3]), *offset[4:6], parent[6] * offset[6]])
    if len(tipped := (((parent[4] != 0) | (parent[5] != 0)) & (offset[7] == 0)).nonzero()[0]):
        axes, (left, _, ahead) = axes_of(*parent[3:6, tipped]), axes_of(*offset[3:6, tipped])
        found[:3, tipped] = along(axes, (x[tipped], y[tipped], z[tipped]))
        found[3:6, tipped] = angles_of(along(axes, left), along(axes, ahead))
    found[:3] += parent[:3]
    return found
