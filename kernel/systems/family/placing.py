"""Working out where every child is, a depth at a time, and writing that to its components."""

from collections.abc import Iterator
from functools import partial
from typing import Any

import numpy as np

from tickwork.kernel.errors import WorldError
from tickwork.kernel.identity import SLOT_MASK, describe
from tickwork.kernel.systems.animation.access import Targets
from tickwork.kernel.systems.family import mounting
from tickwork.kernel.systems.family.components import HAD_ANGLE, HAD_POS, HAD_SPRITE
from tickwork.kernel.systems.family.frames import Frame, some, turn_of
from tickwork.kernel.systems.family.lineage import Lineage, differs, is_same, store
from tickwork.kernel.systems.family.showing import (
    LOCAL,
    MOVERS,
    WORLD,
    carried,
    held,
    own_frame,
    showing,
    shown,
)
from tickwork.kernel.systems.physics.components import Body, Collider
from tickwork.kernel.table import Archetype, Table
from tickwork.kernel.world import World

_BITS = (HAD_POS, HAD_POS, HAD_ANGLE, HAD_SPRITE, HAD_SPRITE)
_AT_ORIGIN = np.array([[0], [0], [0], [1]], np.float32)
_WATCHED = (
    "Child.", "Pos.", "Collider.", "Sprite.scale", "Sprite.flip_x", "Sprite.angle", "Box.angle",
    "Emitter.direction", "Body.angle", "Body.fixed_rotation",
)  # fmt: skip


def place(world: World, lineage: Lineage) -> None:
    """Doing it twice is the same as doing it once, so it may be skipped when nothing changed."""
    roots = _frames(len(lineage.roots))
    first = int(lineage.roots[0] == 0)
    located = Targets(world, lineage.roots[first:] & SLOT_MASK)
    for table, chosen, rows in located.parts:
        frame = own_frame(table.components, partial(_column, table, rows))
        (roots.take(slice(1, None)) if first else roots).put(chosen, frame)
    has_colliders = any(Collider in table.components for table, _ in lineage.spans)
    bodies = mounting.bodies_of(lineage, located, first) if has_colliders else ()
    outside = [values.tobytes() for values in (*roots, *bodies)]
    if lineage.seen == (outside, _writes(lineage)):
        return
    lineage.seen = None
    with np.errstate(all="ignore"):
        placing = _Placing(lineage, roots)
        placing.run()
        if bodies:
            mounting.mount(lineage, placing.local, placing.frames, *bodies)
    lineage.seen = (outside, _writes(lineage))


class _Placing:
    def __init__(self, lineage: Lineage, roots: Frame) -> None:
        self._lineage = lineage
        self.local = Frame(*map(lineage.read, LOCAL))
        self.frames = _frames(lineage.count + len(lineage.roots))
        self.frames.put(slice(lineage.count, None), roots)
        self._placed, self._upright = lineage.read("Child.placed"), lineage.read("Child.upright")
        self._loose = lineage.read("Child.loose")
        # Loose children that were placed before, and so are where their own components say.
        self._free = self._loose & (self._placed != 0)
        # What the game has written since the last placing: moves, turns, and new scales and flips.
        self._edits: Frame | None = None
        self._edited: list[np.ndarray] = []
        # The tables with a child that is unplaced, or whose components have changed.
        self._new: list[Table] = []

    def run(self) -> None:
        lineage = self._lineage
        for table, span in lineage.spans:
            self._take_in(table, span)
        for rows, parents, which in lineage.levels:
            self._place(rows, self.frames.take(parents), which)
        for key, values in zip(WORLD, self.frames, strict=True):
            lineage.write(key, values)
        if self._edits:
            for key, values in zip(LOCAL, self.local, strict=True):
                lineage.write(key, values)
        for table, span in lineage.spans:
            self._show(table, span)

    def _take_in(self, table: Table, span: slice) -> None:
        has, get = table.components, partial(_column, table, slice(table.count))
        free, placed = self._free[span], self._placed[span]
        if not has.isdisjoint(MOVERS) and not self._loose[span].all():
            entity = describe(int(self._lineage.ids[span][self._loose[span].argmin()]))
            raise WorldError(
                f"{entity} has a Body or a Character, so its parent cannot move it. Give its Child "
                "`loose=True` and use a joint, or leave it only a Collider."
            )
        if some(free):
            self.frames.put(span, own_frame(has, get))
        now, bits = shown(has, get), carried(has)
        last = held(has, Frame(*map(get, WORLD)))
        if is_new := some(placed != bits):
            self._new.append(table)
        for number, bit in enumerate(_BITS):
            if not bits & bit:
                continue
            before = last[number].astype(now[number].dtype, copy=False)
            if not is_new and is_same(now[number], before):
                continue
            changed = differs(now[number], before)
            if is_new:
                fresh = ~free & (placed & bit == 0)
                self._fold(number, span, fresh, now[number])
                changed &= ~fresh
            if changed.any() and (changed := changed & ~free).any():
                step = now[number] - last[number] if number < 3 else now[number]
                self._notes()[number][span][changed] = step[changed]
                self._edited[number][span] = changed

    def _fold(self, number: int, span: slice, fresh: np.ndarray, values: np.ndarray) -> None:
        """What a new component holds is measured from the parent, and joins the child's offset."""
        self._notes()
        combine = (np.add, np.add, np.add, np.multiply, np.logical_xor)[number]
        local = self.local[number][span]
        combine(local, values, out=local, where=fresh)

    def _notes(self) -> Frame:
        if self._edits is None:
            self._edits = _frames(self._lineage.count)
            self._edited = list(np.zeros((5, self._lineage.count), bool))
        return self._edits

    def _place(self, rows: Any, parents: Frame, which: np.ndarray) -> None:
        above, upright = parents.take(which), self._upright[rows]
        turn: Any = [
            each if type(each) is float else each[which] for each in turn_of(parents.angle)
        ]
        if some(upright):
            above = above.upright(upright, np.float32(0))
            turn = np.where(upright, 1.0, turn[0]), np.where(upright, 0.0, turn[1])
        if self._edits and any(edited[rows].any() for edited in self._edited):
            self._absorb(rows, above, self._edits.take(rows))
        frames = above.outward(self.local.take(rows), turn)
        if some(free := self._free[rows]):
            frames = self.frames.take(rows).where(free, frames)
        self.frames.put(rows, frames)

    def _absorb(self, rows: Any, above: Frame, edits: Frame) -> None:
        """A write counts as made before the parent's move of this tick, so both have effect."""
        x, y, angle, scale, flip = (edited[rows] for edited in self._edited)
        given = Frame(0.0, 0.0, *above[2:]).inward(edits._replace(angle=edits.angle + above.angle))
        old = self.local.take(rows)
        new = (old.x + given.x, old.y + given.y, old.angle + given.angle, given.scale, given.flip_x)
        self.local.put(rows, Frame(*map(np.where, (x | y, x | y, angle, scale, flip), new, old)))

    def _show(self, table: Table, span: slice) -> None:
        has, free = table.components, self._free[span]
        if table in self._new:
            store(table, "Child.placed", np.full(table.count, carried(has), np.uint8))
        if (any_free := some(free)) and free.all():
            return
        for key, values in _settings(has, self.frames.take(span)):
            if any_free:
                values = np.where(free, _column(table, slice(table.count), key), values)
            store(table, key, values)


def _settings(has: Archetype, frames: Frame) -> Iterator[tuple[str, Any]]:
    yield from showing(has, frames)
    if Body in has:
        yield "Body.angle", frames.angle


def _frames(count: int) -> Frame:
    numbers = _AT_ORIGIN.repeat(count, axis=1)
    return Frame(numbers[0], numbers[1], numbers[2], numbers[3], np.zeros(count, bool))


def _column(table: Table, rows: Any, key: str) -> np.ndarray:
    values: np.ndarray = table.columns[key].data[rows]
    return values


def _writes(lineage: Lineage) -> list[int]:
    if not lineage.watched:
        columns = (each for table, _ in lineage.spans for each in table.columns.items())
        lineage.watched = [column for key, column in columns if key.startswith(_WATCHED)]
    return [column.writes for column in lineage.watched]
