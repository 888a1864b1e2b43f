"""`World`: everything that a game's outcome depends on, and the step that advances it."""

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from copy import deepcopy
from numbers import Integral
from typing import Any, TypeVar, overload

import numpy as np

from tickwork.kernel import declared, snapshot
from tickwork.kernel.blueprint import Blueprint, System
from tickwork.kernel.column import Copier
from tickwork.kernel.columns import Columns, Loans, Read, with_properties
from tickwork.kernel.component import Component, State, fields_of
from tickwork.kernel.entity import Entities, Entity, own
from tickwork.kernel.errors import DesyncError, OnlyLooking, WorldError
from tickwork.kernel.events import BEFORE_SYSTEMS, Events
from tickwork.kernel.identity import ENTITIES_MAX, GENERATION_MAX, Registry
from tickwork.kernel.journal import Entry, Journal
from tickwork.kernel.names import Names, Tentative
from tickwork.kernel.ordering import apply_orders
from tickwork.kernel.plain import from_plain, to_plain
from tickwork.kernel.refits import Refit
from tickwork.kernel.rows import Rows
from tickwork.kernel.snapshot import Record, Snapshot
from tickwork.kernel.states import States
from tickwork.kernel.storage import Storage
from tickwork.kernel.stores import Store
from tickwork.kernel.streams import Streams, random_at
from tickwork.kernel.table import Archetype, Table
from tickwork.kernel.timers import Timers
from tickwork.kernel.watcher import Watcher
from tickwork.messages.distributions import Random
from tickwork.messages.game import TICKS_PER_SECOND
from tickwork.messages.orders import KEEP_TICKING, SOUND_EVENT, Call, Order
from tickwork.messages.player_input import PlayerInput

A = TypeVar("A")
B = TypeVar("B")
C = TypeVar("C")
D = TypeVar("D")
E = TypeVar("E", bound=declared.Event)
K = TypeVar("K", bound=Component)
S = TypeVar("S", bound=State)
Without = Iterable[type[Component]]
SEED_MAX = 2**63 - 1


class World:
    """Spawns, destroys, adds and removes take effect together at the end of the tick.

    Between ticks, as in a start function or a test, they take effect before the next query.
    """

    dt = 1 / TICKS_PER_SECOND
    """The length of a tick, in seconds."""
    # Makes the blueprint of a world that is given none.
    _default_blueprint: Callable[[], Blueprint] = Blueprint

    def __init__(
        self,
        blueprint: Blueprint | None = None,
        seed: int = 0,
        *,
        entities_max: int = ENTITIES_MAX,
        generation_max: int = GENERATION_MAX,
        start: bool = True,
        states: Iterable[State] = (),
    ) -> None:
        if type(seed) is not int or not 0 <= seed <= SEED_MAX:
            raise WorldError(f"the seed must be a whole number from 0 to {SEED_MAX}, not {seed!r}")
        self.blueprint = blueprint = blueprint or World._default_blueprint()
        self.seed = seed
        """What all its random streams start from."""
        # The tick being stepped, or the last one. The first is 1.
        self.tick = 0
        """How many ticks it has taken."""
        self.read_only = False
        self.token = object()
        self.restores = 0
        self.watcher: Watcher | None = None
        self.storage = Storage(Registry(entities_max, generation_max))
        self.scope, self._conductor = self.storage.scope, blueprint.conductor
        self.input: Sequence[PlayerInput] = ()
        """Each player's controls on this tick: `world.input[player]`."""
        self.journal, self.names, self.timers = Journal(), Names(), Timers(self.scope)
        self.states, self.streams, self._events = States(self), Streams(self), Events()
        self.stores: dict[str, Store] = {}
        self.records: dict[str, Record] = {
            "states": self.states,
            "names": self.names,
            "streams": self.streams,
            "timers": self.timers,
            "events": self._events,
        }
        # Each is told the number of a tick, before anything else of it.
        self.on_tick: list[Callable[[int], None]] = []
        self.random = self.stream("main")
        """Its main random stream."""
        self._rows = Rows(self, self.storage)
        self._loans = Loans(self, self._rows)
        self._systems = blueprint.systems()
        self._archetypes: dict[tuple[type, ...], Archetype] = {}
        self._stepping = self._faulted = False
        self._place = BEFORE_SYSTEMS
        for plug_in in blueprint.plug_ins:
            plug_in(self)
        for state in blueprint.named(State).values():
            self.states.get(state)
        for given in states:  # in place of the defaults
            vars(self[type(given)]).update(deepcopy(vars(given)))
        if self._conductor:
            self._conductor.rest(self)
        for routine in blueprint.starts if start else ():
            routine.call(self)
            self._settle()

    @property
    def time(self) -> float:
        """Seconds of play."""
        return self.tick / TICKS_PER_SECOND

    @property
    def is_stepping(self) -> bool:
        return self._stepping

    def __getitem__(self, state: type[S]) -> S:
        """The world's one instance of a state."""
        found: S = self.states.get(state)
        return found

    def spawn(self, *components: Component) -> Entity:
        """The entity can be read and changed at once. Systems first see it on the next tick."""
        self.check_writable("spawn")
        with Tentative(self.names):
            archetype = self._archetype(components)
            return Entity(self, self.storage.spawn(archetype, self._encode(components)))

    def spawn_many(self, count: int, *components: Component) -> Entities:
        """Each field holds one value for all, or an array or list with one for each entity."""
        if not isinstance(count, Integral) or count < 0:
            raise WorldError(f"cannot spawn {count!r} entities: it takes a whole number from 0")
        count = int(count)
        self.check_writable("spawn")
        with Tentative(self.names):
            archetype = self._archetype(components)
            values = {
                field.key: field.encode_many(getattr(component, field.name), count, self)
                for component in components
                for field in fields_of(type(component))
            }
            return Entities(self, self.storage.spawn_many(archetype, values, count))

    def destroy(self, doomed: Entity | Entities) -> None:
        """It stops being alive at once, but its components can be read until the tick ends."""
        self.check_writable("destroy")
        own(self, doomed)
        if isinstance(doomed, Entity):
            self._rows.doomed(*self.storage.doom(doomed.id))
        else:
            self.storage.doom_many(doomed.ids)
            self._rows.doomed_many()

    def add(self, entities: Entity | Entities, *components: Component) -> None:
        """Give components, replacing any of the same types."""
        self.check_writable("add a component")
        with Tentative(self.names):
            self._archetype(components)
            self._refit(entities, {type(given): self._encode([given]) for given in components})

    def remove(self, entities: Entity | Entities, *components: type[Component]) -> None:
        """Take components from one entity or many."""
        self.check_writable("remove a component")
        for component in components:
            fields_of(component)
        self._refit(entities, dict.fromkeys(components))

    def entity(self, entity_id: int) -> Entity:
        """The handle for an id taken from a column, an outcome or a copy of this world."""
        return Entity(self, int(entity_id))

    def alive(self, entity: Entity) -> bool:
        """Whether the entity still exists."""
        own(self, entity)
        return self.storage.registry.alive(entity.id)

    def has(self, entity: Entity, component: type[Component]) -> bool:
        """Whether the entity has that component."""
        return component in self._locate(entity)[0].components

    def get(self, entity: Entity, component: type[K]) -> K:
        """The entity's row, which can be assigned to. `entity[component]` is the same."""
        table, row = self._locate(entity)
        if component not in table.components:
            fields_of(component)
            having = ", ".join(table.names) or "no components"
            raise WorldError(f"{entity!r} has no {component.__name__}. It has {having}.")
        found: K = self._rows.one(table, row, component)
        return found

    @overload
    def each(self, a: type[A], /, *, without: Without = ()) -> Iterator[A]: ...
    @overload
    def each(
        self, a: type[A], b: type[B], /, *, without: Without = ()
    ) -> Iterator[tuple[A, B]]: ...
    @overload
    def each(
        self, a: type[A], b: type[B], c: type[C], /, *, without: Without = ()
    ) -> Iterator[tuple[A, B, C]]: ...
    @overload
    def each(
        self, a: type[A], b: type[B], c: type[C], d: type[D], /, *, without: Without = ()
    ) -> Iterator[tuple[A, B, C, D]]: ...
    @overload
    def each(self, *wanted: type, without: Without = ()) -> Iterator[Any]: ...
    def each(self, *wanted: type, without: Without = ()) -> Iterator[Any]:
        """The rows of every entity that has all of `wanted`. Ask for `Entity` to get it too."""
        self._catch_up()
        return self._rows.each(wanted or (Entity,), tuple(without))

    def first(self, *having: type[Component], without: Without = ()) -> Entity | None:
        """The first entity that `each` would give."""
        self._catch_up()
        found = self.storage.first(self.storage.matching(having, tuple(without)))
        return None if found is None else Entity(self, found)

    def count(self, *having: type[Component], without: Without = ()) -> int:
        """How many entities have all of those components, and none of `without`."""
        self._catch_up()
        return sum(map(self.storage.count, self.storage.matching(having, tuple(without))))

    def query(
        self, *having: type[Component], write: Without = (), without: Without = ()
    ) -> tuple[Read[Any], ...]:
        """Columns for each of `having`, in step with one another. Only `write` can be changed."""
        self._catch_up()
        tables, written = self.storage.matching(having, tuple(without)), tuple(write)
        return tuple([self.columns(Columns if c in written else Read, tables, c) for c in having])

    def columns(self, access: type[Read[Any]], tables: list[Table], component: type[K]) -> Read[K]:
        allowed: Any = Read if self.read_only else access
        return with_properties(allowed, component)(self._loans, tables, component)

    def stream(self, name: str) -> Random:
        """A random stream. Drawing on one never moves another."""
        return self.streams.named(name)

    def random_at(self, domain: str, *address: Any) -> Random:
        """Draws that depend only on the seed, `domain` and whole numbers, and move no stream.

        With arrays in the address, each draw is an array.
        """
        return random_at(self.seed, domain, address)

    def emit(self, event: str | declared.Event, /, **data: Any) -> None:
        """Tell systems, scripts and services that something happened."""
        self.check_writable("emit an event")
        tick = self.tick if self._stepping else self.tick + 1
        self._events.emit(*self._plain_event(event, data), tick, self._place)

    @overload
    def events(self, name: str) -> list[dict[str, Any]]: ...
    @overload
    def events(self, name: type[E]) -> list[E]: ...
    def events(self, name: Any) -> list[Any]:
        """Each such event since this system last ran; between ticks, those of the last."""
        kind, name = name, declared.event_name(name)
        if self._stepping:
            found = self._events.since_last_run(name, self._place)
            if self._conductor:
                found = self._conductor.heard(self, name, self._place, found)
        else:
            found = [event for event in self._events.published() if event.name == name]
        if isinstance(kind, str):
            return [from_plain(event.data, self) for event in found]
        return self.blueprint.forms.typed_events([event.data for event in found], kind, self)

    def after(self, seconds: float, event: str | declared.Event, /, **data: Any) -> None:
        """Emit an event later: on the nearest tick, and on the next at the soonest."""
        self._start_timer(seconds, *self._plain_event(event, data), repeat=False)

    def every(self, seconds: float, event: str | declared.Event, /, **data: Any) -> None:
        """Emit an event each time that so many seconds have passed."""
        self._start_timer(seconds, *self._plain_event(event, data), repeat=True)

    def keep_ticking(self, seconds: float = 0) -> None:
        """Keep a turn-based game from waiting for so long, or for one more tick."""
        self.after(seconds, KEEP_TICKING)

    def cancel(self, name: str | type[declared.Event]) -> None:
        """Stop every timer of this name."""
        self.check_writable("cancel a timer")
        self.timers.cancel(declared.event_name(name))

    def play(self, name: str, gain: float = 1.0, pitch: float = 1.0, pan: float = 0.0) -> None:
        """Play `sounds/<name>`. `pan` runs from -1 (left) to 1."""
        self.emit(SOUND_EVENT, name=name, gain=float(gain), pitch=float(pitch), pan=float(pan))

    def beep(
        self, hertz: float, seconds: float = 0.08, gain: float = 1.0, pan: float = 0.0
    ) -> None:
        """Play a tone, which needs no file."""
        self.emit(SOUND_EVENT, hertz=hertz, seconds=seconds, gain=gain, pitch=1.0, pan=pan)

    def call_of(self, order: declared.Order, player: int = 0) -> Call:
        """A game's own order as messages and the journal carry it."""
        return Call(order.NAME, to_plain(order, self), player)

    def run(self, routine: System, extras: Mapping[type, object] = {}) -> Any:
        """Call a function of the game's as a system is called. Its rows and columns then expire."""
        if self.storage.pending and self._stepping:
            self.storage.drop_doomed()
        result = routine.call(self, extras)
        self.recall_views()
        return result

    def run_only(self, systems: Iterable[System]) -> None:
        """Step with these in place of the blueprint's, as a client that predicts does."""
        self._systems = list(systems)

    def step(self, orders: Iterable[Order | declared.Order] = ()) -> Entry:
        """Run one tick. If a system raises, nothing is journaled, and only `restore` goes on."""
        self.check_writable("step")
        self._settle()
        storage, own, conductor = self.storage, declared.Order, self._conductor
        given = tuple([self.call_of(each) if isinstance(each, own) else each for each in orders])
        arrivals = self.stores and self.blueprint.arrivals
        arrival = arrivals(self, given) if arrivals else None
        watcher = self.watcher if self.watcher and self.watcher.begin(self, given) else None
        self.tick += 1
        self._stepping = True
        try:
            for begin in self.on_tick:
                begin(self.tick)
            if arrival:
                arrival.land()
            outcomes = apply_orders(self, given, arrival.taken if arrival else ()) if given else ()
            if self.timers.running:
                for timer in self.timers.take_due(self.tick):
                    self._events.emit(timer.name, timer.data, self.tick, BEFORE_SYSTEMS)
            for place, system in enumerate(self._systems):
                if conductor and not conductor.admits(self, system):
                    continue
                self._place = place
                if storage.pending and system.commits_first:
                    storage.commit()
                elif storage.pending:
                    storage.drop_doomed()
                system.call(self)
                self.recall_views()
            if storage.pending:
                storage.commit()
            if conductor:
                conductor.rest(self)
            if watcher:
                self._place = BEFORE_SYSTEMS
                watcher.check(self)
        except BaseException as error:
            self._faulted = True
            if self._place != BEFORE_SYSTEMS:
                error.add_note(f"in the system {self._systems[self._place].name}, tick {self.tick}")
            raise
        finally:
            self._stepping, self._place = False, BEFORE_SYSTEMS
            if watcher:
                watcher.end()
        entry = Entry(self.tick, given, outcomes, self._events.end_tick())
        self.journal.append(entry)
        return entry

    def hash(self) -> str:
        """Sixteen hex digits that are equal for worlds with the same state."""
        self._settle()
        return snapshot.state_hash(self)

    def snapshot(self, copier: Copier = np.ndarray.copy) -> Snapshot:
        """The whole state, for `restore`. It shares the columns that have not changed."""
        self._settle()
        return snapshot.take(self, copier)

    def restore(self, saved: Snapshot) -> None:
        """Become the world that `saved` was taken from: this one, or another of the same game."""
        self.check_writable("restore")
        self._check_between_ticks()
        with suppress(WorldError, DesyncError):  # a bad value in a row that is about to be replaced
            self.recall_views()
        snapshot.restore(self, saved)
        self.tick, self._faulted, self.restores = saved.tick, False, self.restores + 1
        if self._conductor:
            self._conductor.rest(self)
        self.journal.return_to(saved.entry, self._events.count - len(self._events.coming))

    @contextmanager
    def preview(self) -> Iterator[None]:
        """Step or change the world at will. Afterwards it and its journal are as before."""
        saved, journal = self.snapshot(), self.journal
        self.journal = Journal()
        self.journal.return_to(journal.last, journal.events.end)
        try:
            yield
        finally:
            self.restore(saved)
            self.journal = journal

    def settle_if_idle(self) -> bool:
        """Between ticks, store all that was asked for. Returns whether columns may be out."""
        if not (self._stepping or self.read_only):
            self._catch_up()
            self._rows.store()
        return self._loans.out

    def check_writable(self, action: str) -> None:
        if self.read_only:
            raise OnlyLooking.cannot(action)

    def recall_views(self) -> None:
        try:
            if self._loans.out:
                self._loans.recall()
        finally:
            if self._rows.out:
                self._rows.recall()

    def _check_between_ticks(self) -> None:
        if self._stepping:
            raise WorldError("a system cannot step, hash, snapshot or restore its own world")

    def _settle(self) -> None:
        """Bring the world to rest between ticks."""
        self._check_between_ticks()
        if self._faulted:
            raise WorldError(f"tick {self.tick} failed part of the way through. Restore the world.")
        self.recall_views()
        if self.storage.pending:
            self.storage.commit()

    def _catch_up(self) -> None:
        if self.storage.pending and not (self._stepping or self._rows.loops):
            self._settle()

    def _locate(self, entity: Entity) -> tuple[Table, int]:
        if type(entity) is not Entity or entity.world is not self:
            own(self, entity)
        if not self._stepping and self.storage.reshaping:
            self._catch_up()
        return self.storage.locate(entity.id)

    def _encode(self, components: Sequence[Component]) -> dict[str, Any]:
        return {
            field.key: field.usual_stored
            if (value := getattr(component, field.name)) is field.usual
            else field.encode(value, self)
            for component in components
            for field in fields_of(type(component))
        }

    def _archetype(self, components: Sequence[Component]) -> Archetype:
        kinds = tuple(map(type, components))
        archetype = self._archetypes.get(kinds)
        if archetype is None:
            archetype = frozenset(map(_class_of, components))
            if len(archetype) != len(components):
                twice = max(kinds, key=kinds.count).__name__
                raise WorldError(f"an entity can have only one component of each type: {twice}")
            for component in archetype:
                self.blueprint.name_of(component)
            self._archetypes[kinds] = archetype
        return archetype

    def _refit(self, entities: Entity | Entities, changes: Refit) -> None:
        own(self, entities)
        if isinstance(entities, Entity):
            self.storage.refit(entities.id, changes)
        else:
            self.storage.refit_many(entities.ids, changes)

    def _start_timer(self, seconds: float, name: str, data: dict[str, Any], repeat: bool) -> None:
        self.check_writable("start a timer")
        if not 0 <= seconds < float("inf"):
            raise WorldError(f"timer {name!r}: {seconds} is not a time to wait")
        ticks = max(round(seconds * TICKS_PER_SECOND), 1)
        self.timers.start(self.tick, ticks, ticks * repeat, name, data)

    def _plain_event(self, event: object, data: dict[str, Any]) -> tuple[str, dict[str, Any]]:
        if type(event) is str:
            return event, to_plain(data, self)
        if data or not isinstance(event, declared.Event):
            raise WorldError(
                f"an event's name must be a string, or a tw.Event alone, not {event!r}"
            )
        return event.NAME, self.blueprint.forms.plain_fields(event, self)


def _class_of(component: Component) -> type[Component]:
    if not isinstance(component, Component):
        remedy = f"Write {component.__name__}()." if isinstance(component, type) else ""
        remedy = "Call its .spawn(world, x, y)." if hasattr(component, "spawn_many") else remedy
        raise WorldError(f"{component!r} is not an instance of a component. {remedy}".strip())
    return type(component)
