"""Tables, and the changes to them that wait for the commit.

Systems see only the live tables. Beside each stand two more of the same shape: one for entities
that arrive at the commit, and one for doomed entities, which can be read until then.
"""

from collections.abc import Iterable
from typing import Any, Literal

import numpy as np

from tickwork.kernel.component import Component, fields_of
from tickwork.kernel.errors import WorldError
from tickwork.kernel.identity import DEAD, GENERATION_MAX, NOWHERE, SLOT_MASK, Registry, stale
from tickwork.kernel.refits import Refit, Refits, columns_of, shape_of
from tickwork.kernel.scope import Scope
from tickwork.kernel.table import SLOT, Archetype, Table, batches

TABLES_MAX = 2**16 - 1
Role = Literal["live", "arriving", "leaving"]
Components = tuple[type[Component], ...]


class Storage:
    def __init__(self, registry: Registry) -> None:
        self.registry, self.scope = registry, Scope()
        # By number. The first stands for NOWHERE, and stays empty.
        self.tables = [Table(NOWHERE, frozenset(), registry)]
        # In the order that systems see: by name, never by when they were made.
        self.live: list[Table] = []
        self.pending = False
        # Goes up whenever an entity is doomed. It is no state.
        self.dooms = 0
        # How many commits have changed some entity's components.
        self.moves = 0
        self._by_role: dict[tuple[Archetype, Role], Table] = {}
        self._matches: dict[tuple[Components, Components], list[Table]] = {}
        self._arriving: dict[Table, None] = {}
        self._leaving: dict[Table, None] = {}
        self._refits = Refits(registry)
        # Slots in the order of their doom, which is the order that they are freed in.
        self._doomed_singly: list[int] = []
        self._doomed: list[np.ndarray] = []
        self._dropped: list[np.ndarray] = []
        # While rows are doomed: how many of a table's are not, and a row with none before it.
        self._counts: dict[Table, int] = {}
        self._firsts: dict[Table, int] = {}

    def table(self, components: Archetype, role: Role = "live") -> Table:
        table = self._by_role.get((components, role))
        if table is None:
            if len(self.tables) > TABLES_MAX:
                raise WorldError(
                    f"the world has used over {TABLES_MAX // 3} combinations of components. "
                    "Turn tags that combine freely into fields of one component."
                )
            table = Table(len(self.tables), components, self.registry)
            self.tables.append(table)
            self._by_role[components, role] = table
            if role == "live":
                self.live = sorted([*self.live, table], key=lambda live: live.names)
                self._matches.clear()
        return table

    def matching(self, having: Components, without: Components = ()) -> list[Table]:
        """The live tables with rows that have all of `having` and none of `without`, in scope."""
        tables = self._matches.get((having, without))
        if tables is None:
            for component in (*having, *without):
                fields_of(component)
            tables = self._matches[having, without] = [
                table
                for table in self.live
                if table.components.issuperset(having) and table.components.isdisjoint(without)
            ]
        if (floor := self.scope.floor) and not (having and self.scope.unfrozen.issuperset(having)):
            return [table for table in tables if table.count and table.level >= floor]
        return [table for table in tables if table.count]

    @property
    def reshaping(self) -> bool:
        """Whether the commit will change more than where new entities lie."""
        return bool(self._refits or self._doomed_singly or self._doomed)

    def undoomed(self, table: Table) -> np.ndarray | None:
        """A mask of the table's rows that are not doomed, or None if no row anywhere is."""
        if not (self._doomed_singly or self._doomed):
            return None
        return self.registry.generation.data.take(table.slots.data[: table.count]) < DEAD

    def count(self, table: Table) -> int:
        if table not in self._counts:
            if (undoomed := self.undoomed(table)) is None:
                return table.count
            self._counts[table] = int(undoomed.sum())
        return self._counts[table]

    def first(self, tables: list[Table]) -> int | None:
        """The id in the first row that is not doomed."""
        for table in tables:
            for row in range(self._firsts.get(table, 0), table.count):
                slot = table.slots.cells[row]
                if (generation := self.registry.generation.cells[slot]) < DEAD:
                    return int(generation << 32 | slot)
                self._firsts[table] = row + 1
        return None

    def locate(self, entity_id: int) -> tuple[Table, int]:
        place, row = self.registry.locate(entity_id)
        return self.tables[place], row

    def _arrivals(self, components: Archetype) -> Table:
        scope = self.scope
        return self.table(scope.tagged(components) if scope.owner else components, "arriving")

    def spawn(self, components: Archetype, values: dict[str, Any], lent_id: int = 0) -> int:
        table = self._arrivals(components)
        entity_id = lent_id or self.registry.take_one()
        self.registry.generation.cells[entity_id & SLOT_MASK] = entity_id >> 32
        table.append(entity_id & SLOT_MASK, values)
        self._arriving[table], self.pending = None, True
        return entity_id

    def spawn_many(
        self,
        components: Archetype,
        values: dict[str, np.ndarray],
        count: int,
        lent_ids: np.ndarray | None = None,
    ) -> np.ndarray:
        table = self._arrivals(components)
        self.registry.reserve(count if lent_ids is None else 0)
        table.reserve(table.count + count)
        ids = np.empty(count, np.int64)
        for batch in batches(count):
            size = batch.stop - batch.start
            taken = ids[batch] = self.registry.take(size) if lent_ids is None else lent_ids[batch]
            slots = taken & SLOT_MASK
            self.registry.generation.data[slots] = taken >> 32
            table.extend(slots, values if len(slots) == count else table.part(values, count, batch))
        self._arriving[table], self.pending = None, True
        return ids

    def doom(self, entity_id: int) -> tuple[Table, int]:
        """Dooming twice in a tick is harmless: two bullets may well hit one foe."""
        located = self.locate(entity_id)
        if self.registry.alive(entity_id):
            self.registry.generation.cells[entity_id & SLOT_MASK] |= DEAD
            self._doomed_singly.append(entity_id & SLOT_MASK)
            if located[0] in self._counts:
                self._counts[located[0]] -= 1
            self.pending, self.dooms = True, self.dooms + 1
        return located

    def doom_many(self, ids: np.ndarray) -> None:
        if not len(ids):
            return
        slots, generations = self._locate_many(ids)
        slots = np.sort(slots[generations < DEAD].astype(np.uint32)).astype(np.intp)
        if (slots[1:] == slots[:-1]).any():
            slots = np.unique(slots)
        if len(slots):
            self.registry.generation.data[slots] |= DEAD
            self._gather_doomed()
            self._doomed.append(slots)
            self._counts.clear()
            self.pending, self.dooms = True, self.dooms + 1

    def _locate_many(self, ids: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """Their slots and generations, unless one is stale."""
        registry, slots = self.registry, ids & SLOT_MASK
        if slots.max() >= registry.slot_count:
            raise stale(int(ids[slots.argmax()]))
        generations = registry.generation.data.take(slots)
        wrong = generations & GENERATION_MAX != ids >> 32
        wrong |= registry.place.data.take(slots) == NOWHERE
        if wrong.any():
            raise stale(int(ids[wrong.argmax()]))
        return slots, generations

    def refit(self, entity_id: int, changes: Refit) -> None:
        self.locate(entity_id)
        self._refits.add(entity_id, changes)
        self.pending = True

    def refit_many(self, ids: np.ndarray, changes: Refit) -> None:
        if len(ids):
            self._locate_many(ids)
            self._refits.add_many(ids, changes)
        self.pending = True

    def refit_of(self, entity_id: int) -> Refit:
        """What the entity gains and loses at the commit."""
        return self._refits.by_id().get(entity_id, {})

    def refitted_among(self, ids: np.ndarray) -> list[int]:
        """The places in `ids` of those that gain or lose a component at the commit."""
        refits = self._refits.by_id()
        return [at for at, each in enumerate(ids.tolist()) if each in refits] if refits else []

    def gaining(self, component: type[Component], key: str) -> dict[int, Any]:
        """By id, one stored field of those that are given this component at the commit."""
        if component not in self._refits.components:
            return {}
        coming = ((each, refit.get(component)) for each, refit in self._refits.by_id().items())
        return {each: values[key] for each, values in coming if values}

    def drop_doomed(self, readable: bool = True) -> None:
        """Take doomed rows out of the tables that systems see."""
        self._gather_doomed()
        if not self._doomed:
            return
        slots = np.concatenate(self._doomed)
        self._doomed, self._counts, self._firsts = [], {}, {}
        self._dropped.append(slots)
        for table, own_slots in self._by_table(slots):
            rows = self.registry.row.data.take(own_slots)
            if readable:
                leaving = self.table(table.components, "leaving")
                leaving.extend(own_slots, table.read(rows))
                self._leaving[leaving] = None
            table.remove(rows)

    def commit(self) -> None:
        """Everything here was checked when it was asked for."""
        self.drop_doomed(readable=False)
        for arriving in self._arriving:
            values = arriving.read(slice(arriving.count))
            self.table(arriving.components).extend(values[SLOT], values)
        if self._refits:
            self._move_refitted()
            self.moves += 1
        if self._dropped:
            self.registry.release(np.concatenate(self._dropped))
        self.discard_pending()

    def discard_pending(self) -> None:
        for table in (*self._arriving, *self._leaving):
            table.truncate(0)
        for waiting in (self._arriving, self._leaving, self._refits, self._counts, self._firsts):
            waiting.clear()
        self._doomed_singly, self._doomed, self._dropped = [], [], []
        self.registry.touch()
        self.pending = False

    def _gather_doomed(self) -> None:
        if self._doomed_singly:
            self._doomed.append(np.array(self._doomed_singly, np.intp))
            self._doomed_singly.clear()

    def _by_table(self, slots: np.ndarray) -> Iterable[tuple[Table, np.ndarray]]:
        places = self.registry.place.data.take(slots)
        if (places == places[0]).all():
            return [(self.tables[places[0]], slots)]
        return [(self.tables[place], slots[places == place]) for place in np.unique(places)]

    def _move_refitted(self) -> None:
        for place, slots, refits in self._refits.moves():
            source, rows = self.tables[place], self.registry.row.data.take(slots)
            gained, changed = shape_of(refits[0])
            given = columns_of(gained, refits)
            target = self.table(source.components - changed | gained)
            if target is source:
                for key, values in given.items():
                    source.columns[key].data[rows] = values
                    source.columns[key].touch()
            else:
                target.extend(slots, source.read(rows) | given)
                source.remove(rows)
