"""Putting an edited level into the world as the game builds it, with no play."""

from base64 import b64decode
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

import numpy as np

from tickwork.content.worlds.document import Record
from tickwork.content.worlds.reading import uncollected
from tickwork.hosts.authoring.faults import games_code
from tickwork.hosts.editing import ordering
from tickwork.hosts.editing.document import Edited
from tickwork.hosts.editing.subject import Changes, Refused, filled
from tickwork.hosts.ticking.inbox import HOST
from tickwork.hosts.ticking.session import Session
from tickwork.kernel.entity import Entities, Entity
from tickwork.kernel.plain import pack, unpack
from tickwork.kernel.snapshot import Snapshot
from tickwork.kernel.systems.levels import belonging, preparing, sources
from tickwork.kernel.systems.levels.active import in_play
from tickwork.kernel.systems.levels.asking import Load
from tickwork.kernel.systems.worlds.components import Authored
from tickwork.kernel.systems.worlds.library import library_of
from tickwork.kernel.systems.worlds.plan import Plan
from tickwork.kernel.world import World
from tickwork.messages.errors import TickworkError
from tickwork.messages.orders import Destroy, Order, Ref, Spawn

# Up to here a level is built afresh for each edit, so that its world is that of `run --level`.
REBUILT_MAX = 1000


class Stage:
    def __init__(self, session: Session, name: str, is_games_own: bool) -> None:
        self._session, self._name, self._is_games_own = session, name, is_games_own
        self._simulation = session.simulation
        world = self._simulation.world
        # For a game that comes to its levels only through play, as by a title screen.
        self._reached = world.snapshot() if in_play(world).active else None
        self._begins_later = False
        self.entities: dict[str, int] = {}
        self._ids: dict[int, str] | None = None
        self._shown: object = None
        self._before_play: Snapshot | None = None

    @property
    def _world(self) -> World:
        return self._simulation.world

    @property
    def is_untouched(self) -> bool:
        """Whether the world is as the last edit left it."""
        return self._shown == (self._simulation.timeline, self._world.tick)

    def id_of(self, entity: int) -> str | None:
        if self._ids is None:
            self._ids = {entity: id for id, entity in self.entities.items()}
        return self._ids.get(entity)

    def show(self, document: Edited, data: bytes | None, before: Changes | None = None) -> None:
        """`before` has the records that differ from those on show. A failure leaves any world.

        With no `data`, the game keeps the file that it has, which will do if `is_direct`.
        """
        if data is not None:
            self._pin(data)
        is_direct = self.is_direct(document)
        self._shown = self._before_play = None
        if is_direct and before is not None:
            self._change(document, before)
        else:
            self._build(document)
        self._note_shown()

    def _pin(self, data: bytes) -> None:
        content = self._simulation.game.content
        own = sources.own_paths(content).get(self._name)
        # Under the game's own path too, which is where `tw.worlds.spawn` looks.
        content.pin(sources.given_path(self._name), data)
        if own and self._is_games_own:
            content.pin(own, data)
        sources.give_first(content, self._name)

    def is_direct(self, document: Edited) -> bool:
        """Whether an edit changes only its own entities, and the level is not built again."""
        hooks = self._simulation.game.level_code.hooks
        is_as_written = not (hooks["prepare"] or hooks["enter"])
        return self.is_untouched and len(document.ids) > REBUILT_MAX and is_as_written

    def remember(self) -> None:
        """Before play, so that `go_back` need not build the level."""
        if self.is_untouched:
            self._before_play = self._world.snapshot()

    def go_back(self) -> bool:
        if self._before_play:
            self._session.restore(self._before_play, "edit")
            self._note_shown()
        return self._before_play is not None

    def _note_shown(self) -> None:
        self._session.lockstep.held = True
        self._shown = self._simulation.timeline, self._world.tick

    def _build(self, document: Edited) -> None:
        game = self._simulation.game
        with uncollected():  # it is checked already, so its file need not be read again
            plan = Plan(document.whole(), document.schema, library_of(game).marks)
        preparing.keep_plan(game, sources.level_hash(game.content, self._name), plan)
        with self._hearing() as complaints:
            if not self._begins_later:
                self._begin()
                self._begins_later = bool(self._reached) and not (complaints or self._has_level())
            if self._begins_later and self._reached:
                self._session.restore(self._reached, "edit")
                self._load()
            elif not (complaints or self._has_level()):
                self._load()
        if complaints or not self._has_level():
            raise Refused(complaints[0] if complaints else "the game did not enter the level")
        self.find_entities(document)

    def find_entities(self, document: Edited) -> None:
        world, self._ids = self._world, None
        if active := in_play(world).active:
            found = belonging.authored(world).tolist() if active.name == self._name else []
            self.entities = dict(zip(document.ids, found, strict=False))
        else:
            self.entities = {mark.id: each.id for each, mark in world.each(Entity, Authored)}

    def _begin(self) -> None:
        """A new world, and if that has no level, its first tick, on which a script may ask."""
        game, session = self._simulation.game, self._session
        with games_code():
            world = game.world(self._world.seed, states=session.outside.states(game))
            ordering.place_children(world)
            beginning: Snapshot = world.snapshot()
        session.restore(beginning, "edit")
        if not self._has_level() and session.services:
            session.advance([])

    def _has_level(self) -> bool:
        if active := in_play(self._world).active:
            return active.name == self._name
        game = self._simulation.game
        own = sources.own_paths(game.content).get(self._name) if self._is_games_own else None
        return own in library_of(game).spawned.values()

    def _load(self) -> None:
        """It lands after the tick's systems, so none of them has seen it."""
        asked = in_play(self._world).pending or in_play(self._world).active
        order = self._world.call_of(Load(self._name, args=unpack(asked.args) if asked else {}))
        order.by = HOST
        self._session.advance([order])

    @contextmanager
    def _hearing(self) -> Iterator[list[str]]:
        """Why a level fails is for the editor, and not for the picture."""
        session, tell, complaints = self._session, self._session.tell, list[str]()
        session.tell = complaints.append
        try:
            yield complaints
        except TickworkError as error:
            if session.attempted is not None and not session.hub.fault_is_final:
                session.restart_scripts()
            raise Refused(str(error)) from None
        finally:
            session.tell = tell

    def _change(self, document: Edited, before: Changes) -> None:
        born = [id for id in before if id in document.records and id not in self.entities]
        gone = [id for id in before if id in self.entities and id not in document.records]
        with ordering.jumping(self._session) as world:
            self.entities |= zip(born, ordering.give(world, [Spawn({}) for _ in born]), strict=True)
            orders: list[Order] = []
            for id, old in before.items():
                if record := document.get(id):
                    was, now = self._plain(document, old), self._plain(document, record)
                    orders += ordering.differences(self.entities[id], was, now)
            ordering.give(world, orders + [Destroy(self.entities.pop(id)) for id in gone])
            if born or gone:
                self._ids = None
            if (born or gone) and in_play(world).active:
                ids = np.array([self.entities[id] for id in document.ids], np.int64)
                belonging.note_authored(world, pack(document.ids), Entities(world, ids))

    def _plain(self, document: Edited, record: Record | None) -> ordering.Components:
        """What spawning it gives."""
        if record is None:
            return {}
        schema, made = document.schema, {}
        for name in (each for each in record.components if schema.parts[each].spawned):
            known = schema.rules.components[name].fields
            hidden = {field: v for (owner, field), v in schema.hidden.items() if owner == name}
            made[schema.parts[name].type.__name__] = hidden | {
                field: self._value(value, known[field].kind)
                for field, value in filled(record, name, schema.rules).items()
            }
        if library_of(self._simulation.game).marks:
            made["Authored"] = {"id": record.id, "name": record.name}
        return made

    def _value(self, value: Any, kind: str) -> Any:
        if isinstance(value, list | tuple):
            return [self._value(each, kind) for each in value]
        if kind == "entity":
            return Ref(self.entities[value]) if value else None
        return b64decode(value) if kind == "bytes" else value
