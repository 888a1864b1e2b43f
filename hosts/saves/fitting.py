"""Making a world of a game from a save, which may be from before the game changed."""

import dataclasses
from collections.abc import Callable, Mapping, Sequence
from enum import Enum
from functools import partial
from typing import TYPE_CHECKING, Any

import numpy as np

from tickwork.hosts.authoring.faults import game_fault
from tickwork.hosts.saves import trees
from tickwork.hosts.saves.container import damaged
from tickwork.hosts.saves.editing import SavedWorld
from tickwork.hosts.saves.grafting import Grafter
from tickwork.hosts.saves.save import (
    MALFORMED,
    Head,
    Save,
    SavedTable,
    Stored,
    annotations,
    field_names,
    hints_of,
    system_names,
)
from tickwork.kernel.component import Component, State, fields_of
from tickwork.kernel.errors import WorldError
from tickwork.kernel.events import BEFORE_SYSTEMS, Events
from tickwork.kernel.fields import Field
from tickwork.kernel.journal import Entry
from tickwork.kernel.plain import pack, unpack
from tickwork.kernel.snapshot import Snapshot
from tickwork.kernel.systems.rules import STORE as RULES
from tickwork.kernel.systems.undo.history import surviving
from tickwork.kernel.table import SLOT
from tickwork.kernel.world import World
from tickwork.messages.errors import ContentError, GameFault
from tickwork.messages.num import RAW_MAX, SCALE, Num, raw_of
from tickwork.messages.scenes import STACK

if TYPE_CHECKING:
    from tickwork.hosts.authoring.game import Game
    from tickwork.kernel.systems.rules.refit import Refit

_PROBLEMS_SHOWN_MAX = 12


def world_from(
    save: Save,
    game: "Game",
    place: object,
    on_loss: Callable[[str], None] | None = None,
    states: Sequence[State] = (),
) -> World:
    """A new world. What the game no longer has is refused, or dropped and told to `on_loss`.

    `states` take the place of the save's own, whatever those hold.
    """
    head = save.head
    if head.game != game.name:
        raise ContentError(f"{place}: this is a save of {head.game!r}, not of {game.name!r}")
    if head.version > game.version:
        raise ContentError(
            f"{place}: it is from version {head.version} of {game.name}, and this is version "
            f"{game.version}. Upgrade the game to open it."
        )
    world = game.world(start=False, states=states)
    try:
        world.names.load(save.records["names"])
        saved = SavedWorld(save, world)
        _migrate(saved, game, head.version, place)
        for state in states:
            saved.states.pop(type(state).__name__, None)
        if "script" in save.stores and STACK not in saved.states:
            # Its Lua scene goes on as the game's own code, and the stack begins when that is left.
            world.states.objects.pop(game.types.get(STACK, State), None)
        fitter = _Fitter(saved, world, on_loss)
        snapshot = fitter.snapshot(save)
        if not fitter.problems:
            world.restore(snapshot)
            fitter.finish_rules(save.head)
            for name in game.conductor.unknown(world) if game.conductor else ():
                fitter.problems[f"the scene {name!r} is in the save, but not in the game"] = None
    except (WorldError, *MALFORMED) as cause:
        raise damaged(place, cause) from None
    if fitter.problems:
        listed = "".join(f"\n  {problem}" for problem in [*fitter.problems][:_PROBLEMS_SHOWN_MAX])
        raise ContentError(
            f"{place}: the game has changed in ways that cannot be mapped:{listed}\n"
            + _remedy(game, head.version)
        )
    return world


def stacks_lua(save: Save) -> bool:
    """Whether its game had Lua scenes on the stack. If not, its ticks are made again without."""
    return "ScriptedEntry" in save.head.classes


def _remedy(game: "Game", version: int) -> str:
    say = f"what to do in a @game.migration({version})."
    if version < game.version:
        return f"Say {say}"
    return f"Raise the game's version to {version + 1}, and say {say}"


def _migrate(saved: SavedWorld, game: "Game", version: int, place: object) -> None:
    for start, migration in sorted(game.migrations, key=lambda pair: pair[0]):
        if version <= start < game.version:
            try:
                migration(saved)
            except Exception as error:
                cause = game_fault(error)
                raise ContentError(
                    f"{place}: the migration from {start} failed: {cause}"
                ) from error


class _Fitter:
    def __init__(
        self, saved: SavedWorld, world: World, on_loss: Callable[[str], None] | None
    ) -> None:
        self._saved, self._world, self._on_loss = saved, world, on_loss
        self._types = world.blueprint.met
        self.problems: dict[str, None] = {}
        self._lost: set[str] = set()
        self._catalog = getattr(world.blueprint, "catalog", None)
        self._refit: Refit | None = None

    def snapshot(self, save: Save) -> Snapshot:
        # Tables that differed only by a component which is gone become one.
        parts: dict[tuple[str, ...], list[dict[str, np.ndarray]]] = {}
        for table in self._saved.tables:
            names = tuple(sorted(name for name in table.columns if self._has(name, Component)))
            columns = {SLOT: table.slots}
            for name in names:
                columns |= self._component(name, table)
            parts.setdefault(names, []).append(columns)
        tables = {names: _joined(columns) for names, columns in parts.items()}
        records = save.records | {
            "states": self._states(),
            "names": self._world.names.save(),
            "input": self._controls(save.records["input"]),
            "events": self._events(save.records["events"], save.head.systems),
        }
        # Lockstep services hear of the last tick's events and outcomes with the next one.
        events = Events()
        events.load(records["events"])
        entry = Entry(save.head.tick, (), save.outcomes, events.published())
        stores = surviving(save.stores, partial(self._is_unchanged, save.head))
        if RULES in stores:
            stores = {**stores, RULES: self._rules(stores[RULES])}
        return Snapshot(entry, save.generations, save.free_slots, tables, records, stores)

    def _rules(self, tables: Mapping[int, bytes]) -> Mapping[int, bytes]:
        if ("*", "") in self._saved.rule_renames:
            return {}
        if not self._catalog:
            self._lose("the state of the rules")
            return {}
        from tickwork.kernel.systems.rules.refit import Refit  # only their users pay

        try:
            self._refit = Refit(tables, self._catalog, self._saved.rule_renames, self._lose)
        except ContentError as error:
            self.problems[str(error)] = None
            return {}
        return self._refit.tables

    def finish_rules(self, head: Head) -> None:
        """Rules that are new to the game begin now, as its start functions will not run again."""
        if not self._catalog:
            return
        from tickwork.kernel.systems.rules import system

        is_new = system.rules.__name__ not in head.systems or ("*", "") in self._saved.rule_renames
        try:
            if self._refit:
                self._refit.finish(self._world)
            elif is_new:
                system.begin_rules(self._world)
        except GameFault as fault:
            self.problems[str(fault)] = None

    def _is_unchanged(self, head: Head, name: str, field: str) -> bool:
        """Since the save: that field, or the whole class. A migration may change any meaning."""
        if head.version != getattr(self._world.blueprint, "version", 1) or name not in self._types:
            return False
        before, now = head.classes.get(name, {}), annotations(self._types[name])
        return before.get(field) == now.get(field) if field else before == now

    def _has(self, name: str, base: type) -> bool:
        found = issubclass(self._types.get(name, object), base)
        if not found:
            self._lose(f"the {base.__name__.lower()} {name}")
        return found

    def _lose(self, what: str) -> None:
        if self._on_loss is None:
            self.problems[f"{what} is in the save, but not in the game"] = None
        elif what not in self._lost:
            self._lost.add(what)
            self._on_loss(what)

    def _component(self, name: str, table: SavedTable) -> dict[str, np.ndarray]:
        fields = fields_of(self._types[name])
        for gone in sorted(table.columns[name].keys() - {field.name for field in fields}):
            self._lose(f"the field {name}.{gone}")
        columns = {}
        for field in fields:
            try:
                columns[field.key] = self._column(name, field, table)
            except WorldError as error:
                self.problems[str(error)] = None
        return columns

    def _column(self, name: str, field: Field, table: SavedTable) -> np.ndarray:
        column = table.columns[name].get(field.name)
        if column is None:
            if field.default is dataclasses.MISSING:
                raise WorldError(f"{field.key} is new, and has no default")
            default = field.array([field.encode(field.default, self._world)])
            return np.repeat(default, len(table.slots), axis=0)
        given = isinstance(column, list)
        if not given and self._saved.components[name][field.name] == Stored.of(field):
            return np.asarray(column)
        values = self._saved.values(name, field.name, table)
        if field.codec.kind == "int":
            values = list(map(_whole, values))
        with np.errstate(over="ignore"):
            converted = field.array([field.encode(value, self._world) for value in values])
        if field.codec.kind == "float" and not (given or self._on_loss):
            pairs = zip(_flat(values), _flat(converted.tolist()), strict=True)
            if any(old != new and old == old for old, new in pairs):
                raise WorldError(f"{field.key} is now too narrow for the numbers in the save")
        return converted

    def _states(self) -> bytes:
        states = self._saved.states
        for name in [name for name in states if not self._has(name, State)]:
            del states[name]
        for kind, state in self._world.states.objects.items():
            if kind.__name__ not in states:
                states[kind.__name__] = self._new_node(kind.__name__, state)
        for node in trees.walk(states):
            if node[0] in (*trees.INSTANCES, "enum"):
                self._fit_node(node, self._types.get(node[1]))
        return trees.write_graph(states)

    def _fit_node(self, node: list[Any], kind: Any) -> None:
        if kind is None or hasattr(kind, "__members__") != (node[0] == "enum"):
            self.problems[f"a state holds a {node[1]}, and the game declares no such class"] = None
        elif node[0] != "enum":
            # A named tuple cannot be filled in after it is made, as an object is.
            node[0] = "record" if issubclass(kind, tuple) else node[0]
            self._fit_fields(node[1], node[2], kind)
        elif node[2] not in kind.__members__:
            self.problems[f"a state holds {node[1]}.{node[2]}, which the game no longer has"] = None

    def _fit_fields(self, name: str, fields: dict[str, Any], kind: Any) -> None:
        now, before = annotations(kind), self._saved.classes.get(name, {})
        if before == now and fields.keys() == now.keys():
            return
        for gone in sorted(fields.keys() - now.keys()):
            self._lose(f"the field {name}.{gone}")
            del fields[gone]
        for field in field_names(kind):
            if field not in fields:
                fields[field] = self._new_node(f"{name}.{field}", _default(kind, field))
            elif before.get(field, now[field]) != now[field]:
                hint = hints_of(kind).get(field, Any)
                fields[field] = _converted(fields[field], hint)
                if not trees.fits(fields[field], hint):
                    change = f"was {before[field]}, and is now {now[field]}"
                    self.problems[f"{name}.{field} {change}"] = None

    def _new_node(self, place: str, default: Any) -> Any:
        if default is dataclasses.MISSING:
            self.problems[f"{place} is new, and has no default"] = None
            return None
        try:
            return Grafter(self._world).node_for(default)
        except WorldError as error:
            self.problems[f"{place} is new, and its default is refused: {error}"] = None
            return None

    def _events(self, data: bytes, before: list[str]) -> bytes:
        """Each at its sender's place among today's systems, so that none sees it twice or never."""
        now = system_names(self._world.blueprint)
        places = {BEFORE_SYSTEMS: BEFORE_SYSTEMS}
        for place, name in enumerate(before):
            places[place] = now.index(name) if name in now else places[place - 1]
        count, *lists = unpack(data)
        return pack([count, *([[places[at], *event] for at, *event in each] for each in lists)])

    def _controls(self, data: bytes) -> bytes:
        """Without the controls that the game no longer has."""
        known = self._world.blueprint.controls
        players = unpack(data)
        return pack([[[pair for pair in part if pair[0] in known] for part in p] for p in players])


def _whole(value: Any) -> Any:
    if type(value) is tuple:
        return tuple(map(_whole, value))
    return int(value) if type(value) is float and value.is_integer() else value


def _flat(values: list[Any]) -> list[Any]:
    return [x for each in values for x in (each if isinstance(each, tuple | list) else [each])]


def _converted(node: Any, hint: Any) -> Any:
    """As columns do: a number as a `Num`, and an enum's member for its name or the reverse."""
    if hint is Num and type(node) in (int, float) and abs(node) < RAW_MAX // SCALE:
        return ["Num", raw_of(node)]
    name = node[2] if type(node) is list and node[0] == "enum" else node
    if isinstance(hint, type) and issubclass(hint, Enum) and type(name) is str:
        return ["enum", hint.__name__, name]
    return name if hint is str else node


def _default(kind: Any, name: str) -> Any:
    if not dataclasses.is_dataclass(kind):
        return kind._field_defaults.get(name, dataclasses.MISSING)
    field = kind.__dataclass_fields__[name]
    factory = field.default_factory
    return field.default if factory is dataclasses.MISSING else factory()


def _joined(parts: list[dict[str, np.ndarray]]) -> dict[str, np.ndarray]:
    if len(parts) == 1:
        return parts[0]
    keys = [key for key in parts[0] if all(key in part for part in parts)]
    return {key: np.concatenate([part[key] for part in parts]) for key in keys}
