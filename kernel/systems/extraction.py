"""What a service subscribed to, read out of a world as changes since it last heard."""

from collections.abc import Iterable, Mapping
from typing import TYPE_CHECKING, Any

import numpy as np

from tickwork.kernel.column import Column
from tickwork.kernel.component import Component, State, fields_of
from tickwork.kernel.errors import WorldError
from tickwork.kernel.fields import Field
from tickwork.kernel.plain import pack, to_plain
from tickwork.kernel.stores import differences
from tickwork.kernel.systems.grids.feed import GridFeed
from tickwork.kernel.systems.scatter.stored import HEADS
from tickwork.kernel.systems.typed.describing import plain_all
from tickwork.kernel.table import SLOT, Table
from tickwork.kernel.world import World
from tickwork.messages.errors import suggest
from tickwork.messages.protocol import Changes, Subscription
from tickwork.messages.scenes import LEVEL, STACK

if TYPE_CHECKING:
    from tickwork.kernel.systems.scatter.feed import ScatterFeed

VIEWS_MAX = 256
# These shape the whole picture, so they count even on an entity that is hidden.
_NEVER_HIDDEN = frozenset(("Camera", "Follow", "Pane", "PostShader", "Shake"))
Columns = dict[str, Any]


class _View:
    def __init__(self, world: World, wanted: list[str]) -> None:
        having: dict[type[Component], None] = {}
        self.fields: dict[str, Field] = {}
        self._wants_levels = LEVEL in wanted
        for name in (name for name in wanted if name != LEVEL):
            component_name, _, field_name = name.partition(".")
            component = world.blueprint.type_named(component_name, Component)
            known = {field.key: field for field in fields_of(component)}
            if field_name and name not in known:
                raise WorldError(f"there is no field {name!r}. {suggest(name, known)}")
            having[component] = None
            self.fields |= {name: known[name]} if field_name else known
        self.having = tuple(having)
        # The frozen columns last sent, one for each table. Holding them keeps their identity.
        self.sent: dict[str, list[np.ndarray]] = {}
        self.sent_ids: np.ndarray | None = None
        self._sent_levels: list[tuple[int, int]] | None = None
        self.revision = -1, 0
        # The tables last looked at, their columns with each one's key, and how often written.
        self._tables: list[Table] | None = None
        self._columns: list[tuple[str, Column]] = []
        self._writes: list[int] = []

    def _written(self, tables: list[Table]) -> Iterable[str]:
        """The keys of the fields that may have changed since the last look."""
        if is_new := tables != self._tables:
            self._tables = tables
            self._columns = [(key, table.columns[key]) for key in self.fields for table in tables]
        before, self._writes = self._writes, [column.writes for _, column in self._columns]
        if is_new or before == self._writes:
            return self.fields if is_new else ()
        looks = zip(self._columns, before, strict=True)
        return {key: None for (key, column), writes in looks if column.writes != writes}

    def changes(self, world: World) -> tuple[dict[str, np.ndarray], dict[str, list[Any]]]:
        tables, registry = world.storage.matching(self.having), world.storage.registry
        columns, lists = {}, {}
        if self._wants_levels and self._sent_levels != (
            runs := [(t.level, t.count) for t in tables]
        ):
            self._sent_levels = runs
            columns[LEVEL] = np.repeat(*np.array(runs, np.intp).reshape(-1, 2).T).astype(np.uint8)
        if self.revision != (revision := (registry.revision, world.scope.floor)):
            self.revision = revision
            slots = [table.columns[SLOT].data[: table.count] for table in tables]
            ids = registry.ids(np.concatenate(slots) if slots else np.empty(0, np.uint32))
            if self.sent_ids is None or not np.array_equal(ids, self.sent_ids):
                columns["id"] = self.sent_ids = ids
        for key in self._written(tables):
            field = self.fields[key]
            parts = [table.columns[key].frozen(table.count) for table in tables]
            sent = self.sent.get(key)
            if sent is not None and [*map(id, sent)] == [*map(id, parts)]:
                continue
            self.sent[key] = parts
            whole = parts[0] if len(parts) == 1 else np.concatenate(parts or [field.array([])])
            if field.dtype.hasobject:
                lists[key] = plain_all(field, whole, world)
            else:
                columns[key] = whole
        return columns, lists


class _Veil:
    """Leaves entities out of one view's changes."""

    def __init__(self) -> None:
        # The view with nothing left out, and the rows of that which were last sent.
        self._columns: Columns = {}
        self._lists: Columns = {}
        self._rows: np.ndarray | None = None

    def over(self, columns: Columns, lists: Columns, hidden: np.ndarray) -> tuple[Columns, Columns]:
        self._columns |= columns
        self._lists |= lists
        ids, before = self._columns["id"], self._rows
        is_hidden = np.isin(ids, hidden) if len(ids) and len(hidden) else None
        rows = np.flatnonzero(~is_hidden) if is_hidden is not None and is_hidden.any() else None
        if rows is not before and not np.array_equal(rows, before):  # type: ignore[arg-type]
            self._rows, columns, lists = rows, self._columns, self._lists
        if rows is None:
            return dict(columns), dict(lists)
        return (
            {key: column[rows] for key, column in columns.items()},
            {key: [values[row] for row in rows.tolist()] for key, values in lists.items()},
        )


class Feed:
    """One service's subscription, and the memory of what it was sent.

    In a game with rules, one that draws is told only of the entities that `player` may see.
    """

    def __init__(
        self, world: World, service: str, subscription: Subscription, player: int = 0
    ) -> None:
        if len(subscription.views) > VIEWS_MAX:
            raise WorldError(f"a service may have {VIEWS_MAX} views at most")
        self._world, self._service, self._wants_tables = world, service, subscription.tables
        self._views = {name: _View(world, wanted) for name, wanted in subscription.views.items()}
        self._states = [world.blueprint.type_named(name, State) for name in subscription.states]
        self._sent_states: dict[type, bytes] = {}
        # The stack says when it changes, so that following it costs an idle tick nothing.
        self._stack = [state for state in self._states if state.__name__ == STACK]
        self._states = [state for state in self._states if state.__name__ != STACK]
        self._stack_read: object = None
        self._sent_names: list[str] = []
        self._grids = GridFeed(world) if subscription.grids else None
        self._wants_scatters = subscription.scatters
        self._scatters: ScatterFeed | None = None
        self._keyframe, self._draws = True, subscription.drawing
        # The service's tables as it has them, while that may differ from the world.
        self._held_tables: Mapping[int, bytes] | None = {}
        self._player = player
        self._hidden: np.ndarray | None = None
        self._veils = {
            name: _Veil()
            for name, view in self._views.items()
            if self._draws and getattr(world.blueprint, "catalog", None)
            if _NEVER_HIDDEN.isdisjoint(component.__name__ for component in view.having)
        }

    def before_jump(self) -> None:
        """Call before the world is restored. At all other times a service knows its own tables."""
        if self._wants_tables and self._held_tables is None:
            self._held_tables = self._tables()

    def _tables(self) -> Mapping[int, bytes]:
        store = self._world.stores.get(self._service)
        return store.frozen() if store else {}

    def changes(self, has_failed: bool = False) -> Changes | None:
        """A service that draws is not told of the entities that an opaque scene hides.

        If the game `has_failed`, its fog may be why, so that stays as it last was.
        """
        if (scope := self._world.scope).shown and self._draws:
            with scope.within(scope.owner, scope.shown):
                return self._changes(has_failed)
        return self._changes(has_failed)

    def _changes(self, has_failed: bool) -> Changes | None:
        world, states = self._world, self._states
        if self._stack and self._stack_read != (now := (world.restores, world.scope.revision)):
            states, self._stack_read = states + self._stack, now
        if self._wants_scatters and self._scatters is None and HEADS in world.stores:
            from tickwork.kernel.systems.scatter import feed  # only its users pay

            self._scatters = feed.ScatterFeed(world)
        follows = self._views or states or self._grids or self._scatters
        if not (follows or self._keyframe or self._held_tables is not None):
            return None
        changes = Changes(keyframe=self._keyframe)
        if self._veils and not (has_failed and self._hidden is not None):
            from tickwork.kernel.systems.rules.fog import hidden_from  # only its users pay

            self._hidden = hidden_from(world, self._player, has_failed)
        for name, view in self._views.items():
            columns, lists = view.changes(world)
            if self._hidden is not None and name in self._veils:
                columns, lists = self._veils[name].over(columns, lists, self._hidden)
            if columns:
                changes.views[name] = columns
            if lists:
                changes.lists[name] = lists
        if self._views and self._sent_names != world.names.texts:
            count = len(self._sent_names)
            changes.names_from = count if world.names.texts[:count] == self._sent_names else 0
            changes.names = world.names.texts[changes.names_from :]
            self._sent_names = world.names.texts[:]
        for state in states:
            fields = read_state(world, state)
            if (packed := pack(fields)) != self._sent_states.get(state):
                changes.states[state.__name__], self._sent_states[state] = fields, packed
        if self._wants_tables and self._held_tables is not None:
            changes.tables = differences(self._held_tables, self._tables())
        if self._grids:
            changes.grids = self._grids.changes()
        if self._scatters:
            changes.scatters = self._scatters.changes()
        self._keyframe, self._held_tables = False, None
        changed = changes.views or changes.lists or changes.names or changes.states
        others = changes.grids or changes.scatters or changes.tables or changes.keyframe
        return changes if changed or others else None


def read_state(world: World, state: type[State]) -> Any:
    """Unlike `world[state]`, this does not add one that the world lacks."""
    return to_plain(world.states.objects.get(state) or state(), world)


def read_entity(world: World, entity_id: int) -> dict[str, dict[str, Any]] | None:
    if not world.storage.registry.alive(entity_id):
        return None
    table, row = world.storage.locate(entity_id)
    return {
        component.__name__: {
            field.name: plain_all(field, table.columns[field.key].data[row : row + 1], world)[0]
            for field in fields_of(component)
        }
        for component in table.ordered
    }


def find_entities(world: World, names: list[str]) -> list[int]:
    having = tuple(world.blueprint.type_named(name, Component) for name in sorted(set(names)))
    registry = world.storage.registry
    return [
        entity_id
        for table in world.storage.matching(having)
        for entity_id in registry.ids(table.slots.data[: table.count]).tolist()
    ]
