"""Bringing the rules' stored state over to rules that may have been edited since.

Under the rules that wrote it, the state must come through untouched: replays load keyframes so.
"""

from collections.abc import Callable, Iterator, Mapping, Sequence

import numpy as np

from tickwork.content.rules.catalog import ABSENT, Catalog, Cell, Formula, Kind
from tickwork.content.rules.operations import FOREVER, USUAL, Op, Role
from tickwork.kernel.systems.rules import rows
from tickwork.kernel.systems.rules.components import Actor
from tickwork.kernel.systems.rules.renumbering import Renumbering
from tickwork.kernel.systems.rules.running import Running, running_of
from tickwork.kernel.systems.rules.stored import (
    LEGEND,
    WORDS,
    Legend,
    Packed,
    legend_bytes,
    legend_in,
)
from tickwork.kernel.world import World
from tickwork.messages.errors import ContentError
from tickwork.messages.num import SCALE

# It begins a name that a migration has dropped, which then matches nothing and is not missed.
_DROPPED = "-"


class Refit:
    """Restore a world with `tables` as its store, and then `finish` it.

    `renames` has an old name and its new one, or "" to drop it. `on_loss` is told of anything else
    that the state holds and the rules no longer have.
    """

    def __init__(
        self,
        tables: Mapping[int, bytes],
        catalog: Catalog,
        renames: Sequence[tuple[str, str]],
        on_loss: Callable[[str], None],
    ) -> None:
        self._catalog, self._on_loss = catalog, on_loss
        legend = legend_in(tables)
        words = Packed.of(tables[WORDS], legend)
        for old, new in renames:
            _rename(legend, old, new)
        self._moved: Renumbering | None = None
        if renames or tables[LEGEND] != legend_bytes(catalog):
            self._before = Packed.of(tables[WORDS], legend)
            self._moved = Renumbering(words, legend, catalog, self._lose)
            self._moved.run()
            legend = self._moved.new
        _hold_to_limits(words, legend, catalog)
        self.tables = {LEGEND: legend_bytes(catalog), WORDS: words.encode()}

    def _lose(self, what: str, name: str) -> None:
        if _DROPPED not in name:
            self._on_loss(f"the {what} {name}")

    def finish(self, world: World) -> None:
        """What takes formulas or steps. Rules hear of it as they would in play."""
        running = running_of(world)
        if self._moved and running.anchor:
            _Finishing(running, self._moved, self._before).run()


def _rename(legend: Legend, old: str, new: str) -> None:
    """Its parts go with it: an ability's stages and cooldown, and the tags under a tag."""
    for names in (
        legend.definitions, legend.pools, legend.links, legend.piles, legend.tags, legend.events,
        legend.commands, legend.streams,
    ):  # fmt: skip
        if new and {old, new} <= {*names} and names in (legend.pools, legend.links):
            raise ContentError(f"cannot rename {old}: the save has {new} too. Drop it first.")
        for place, name in enumerate(names):
            if f"{name}.".startswith(f"{old}."):
                names[place] = (new or _DROPPED + old) + name[len(old) :]
    owner, _, variable = old.partition(".")
    for name, cells in zip(legend.definitions, legend.cells, strict=True):
        for place, (cell, kind) in enumerate(cells if name.partition(".")[0] == owner else ()):
            if kind and cell == variable:
                cells[place] = new.rpartition(".")[2] or _DROPPED + variable, kind


def _hold_to_limits(words: Packed, legend: Legend, catalog: Catalog) -> None:
    """An edit can lower these and leave every name alone. A pool is held as it is read."""
    held, starts = words.instances, words.cell_starts(legend)
    for number in np.unique(held["definition"]).tolist():
        definition, group = catalog.definitions[number], held["definition"] == number
        if definition.kind in (Kind.EFFECT, Kind.CHOICE):
            held["stacks"][group] = held["stacks"][group].clip(max=definition.stacks_max * SCALE)
        for beat in definition.beats:
            if not beat.period & 1:
                timers = starts[group] + beat.cell
                words.cells[timers] = words.cells[timers].clip(max=max(beat.period >> 1, SCALE))
    events = words.events
    is_prevented = events["flags"] & rows.PREVENTED != 0
    events["reason"][is_prevented & (events["reason"] >= len(catalog.texts))] = 0


class _Finishing:
    def __init__(self, running: Running, moved: Renumbering, before: Packed) -> None:
        self._running, self._moved, self._before = running, moved, before
        self._catalog, self._tables = moved.catalog, running.machine.tables
        self._ids: list[int] = moved.words.actors["id"].tolist()
        pools = enumerate(self._catalog.pools)
        self._new_pools = [place for place, pool in pools if pool.name not in moved.old.pools]

    def run(self) -> None:
        # These go by rows, which any write may renumber.
        self._fill_cells()
        self._start_pools()
        for row, lasts in self._moved.retimed:
            length = FOREVER if lasts == ABSENT else self._value(lasts, row)
            self._tables.instances[row]["length"] = max(length, 0)
        self._retitle()
        write = self._running.write
        for cut in self._moved.cut:
            write(Op.ABANDON, *cut)
        self._drop_loose_orders()
        self._follow_archetypes()
        self._follow_areas()
        self._settle_pools()
        # Even of none, since a write is what tells the store of the changes above.
        write(Op.LOSE, self._moved.doomed)

    def _value(self, formula: Formula, instance: int) -> int:
        if not formula & 1:
            return formula >> 1
        return self._running.machine.call(Op.EVALUATE, formula, instance)

    def _fill_cells(self) -> None:
        """In the order of the cells, so a default can read the variables before it."""
        tables = self._tables
        for number, cell, group in self._moved.blanks:
            definition = self._catalog.definitions[number]
            formulas = {variable.cell: variable.default for variable in definition.variables}
            formulas |= {beat.cell: beat.period for beat in definition.beats}
            if cell in formulas:
                values = [self._value(formulas[cell], row) for row in group.tolist()]
                tables.cells[tables.instances["cell"][group] + cell] = values

    def _start_pools(self) -> None:
        """As for a new actor: one that starts full waits for the effects that it gains."""
        pools, tables = self._catalog.pools, self._tables
        actors = tables.actors[1 : tables.actors_end][["definition", "kit"]].tolist()
        for place in self._new_pools:
            for row, (archetype, kit) in enumerate(actors, 1):
                start = self._catalog.definitions[archetype].starts.get(place, pools[place].start)
                if kit and start != ABSENT:
                    tables.amounts[row * len(pools) + place] = max(self._value(start, kit), 0)
                elif kit and pools[place].most != ABSENT:
                    tables.amounts[row * len(pools) + place] = FOREVER

    def _settle_pools(self) -> None:
        machine, count = self._running.machine, len(self._catalog.pools)
        for place in self._new_pools:
            for actor in self._ids:
                if row := machine.row_of(actor):
                    self._tables.amounts[row * count + place] = machine.call(Op.POOL, actor, place)

    def _retitle(self) -> None:
        """A migration may have renamed their archetypes."""
        world, names = self._running.world, self._moved.new.definitions
        for actor, archetype in self._moved.words.actors[["id", "definition"]].tolist():
            entity = world.entity(actor)
            is_kept = archetype and entity.alive and world.has(entity, Actor)
            if is_kept and world.get(entity, Actor).archetype != names[archetype]:
                world.get(entity, Actor).archetype = names[archetype]

    def _drop_loose_orders(self) -> None:
        """Those whose hold is gone, or waits for nothing any more."""
        words, definitions = self._moved.words, self._catalog.definitions
        held = words.instances[["number", "definition"]].tolist()
        holds = {number for number, definition in held if definitions[definition].until}
        for (_, definition), start in zip(held, words.cell_starts(self._moved.new), strict=True):
            is_order = definitions[definition].kind is Kind.ABILITY
            if is_order and words.cells[start + Cell.HELD_BY] not in holds:
                origin, count = words.cells[start + Cell.ORIGIN], words.cells[start + Cell.COUNT]
                self._running.write(Op.CANCEL, origin, count)

    def _changes(self, was: Sequence[int], now: Sequence[int]) -> Iterator[tuple[int, bool]]:
        """Each effect that is in only one of an old list and a new, and whether it is gained."""
        kept = [int(self._moved.definitions[effect]) for effect in was]
        yield from ((effect, False) for effect in kept if effect and effect not in now)
        yield from ((effect, True) for effect in now if effect not in kept)

    def _follow_archetypes(self) -> None:
        """What an actor `has`, and what it `gives` as an item."""
        moved, write = self._moved, self._running.write
        old, new = moved.old, moved.new
        fields = ["id", "definition", "pile", "keeper"]
        pairs = zip(
            self._before.actors[fields].tolist(), moved.words.actors[fields].tolist(), strict=True
        )
        for (actor, was, old_pile, keeper), (_, now, pile, _) in pairs:
            for effect, is_gained in self._changes(old.effects[was], new.effects[now]):
                if not is_gained:
                    write(Op.REMOVE, actor, -effect, 0, actor)
                elif not self._running.machine.call(Op.HAS, actor, -effect):
                    write(Op.APPLY, actor, actor, effect, SCALE, USUAL, 0, 0, 0)
            gave = old.gives[was] if old_pile in old.granting else []
            for effect, is_gained in self._changes(gave, new.gives[now] * (pile in new.granting)):
                if is_gained:
                    write(Op.GIVE, effect, keeper, actor)
                else:
                    write(Op.REMOVE, keeper, -effect, 0, actor)

    def _follow_areas(self) -> None:
        """What each area `applies` to the bodies that are inside it."""
        before, moved, write = self._before, self._moved, self._running.write
        inside = before.members[before.members["role"] == Role.INSIDE]
        areas = before.instances[inside["instance"] - 1][["definition", "holder"]].tolist()
        for (was, row), body in zip(areas, inside["actor"].tolist(), strict=True):
            now = moved.definitions[was] if moved.words.actors["definition"][row - 1] else 0
            holder = self._ids[row - 1]
            for effect, is_gained in self._changes(moved.old.applies[was], moved.new.applies[now]):
                if is_gained:
                    write(Op.APPLY, holder, body, effect, SCALE, FOREVER, 0, 0, 0)
                else:
                    write(Op.REMOVE, body, -effect, 0, holder)
