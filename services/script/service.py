"""The script service's side of the protocol."""

import sys
from codecs import BOM_UTF8
from collections.abc import Sequence
from time import monotonic_ns
from typing import TYPE_CHECKING, Annotated

from msgspec import Meta, Struct
from msgspec.msgpack import Decoder

from tickwork.content.assets import lua_paths
from tickwork.messages import spans
from tickwork.messages.drawing import AnyShape, Text
from tickwork.messages.errors import ContentError, suggest
from tickwork.messages.game import GameInfo
from tickwork.messages.orders import (
    SOUND_EVENT,
    AnyOrder,
    Event,
    WriteTables,
    decode_ref,
    last_written,
)
from tickwork.messages.protocol import (
    Changes,
    Drawing,
    DrawRequest,
    Message,
    Orders,
    ReadFile,
    Subscription,
    TickRequest,
    Welcome,
)
from tickwork.messages.scenes import STACK
from tickwork.messages.service import Host, Service, read_options
from tickwork.services.script.declared import Declared
from tickwork.services.script.machine import Machine, text_of
from tickwork.services.script.resident.residence import Residence
from tickwork.services.script.viewing import Viewing

if TYPE_CHECKING:
    from tickwork.content.fonts.library import Ruler

# The hook halves Lua's speed, so this is over twice the watchdog's patience: a tick that ends in
# time without the hook also ends in time with it.
SECONDS_MAX = 5.0
_TABLES_PER_BATCH = 256

_decode_orders = Decoder(list[AnyOrder | None], ext_hook=decode_ref).decode
_decode_shapes = Decoder(list[AnyShape]).decode
_decode_drawn = Decoder(tuple[list[tuple[str, int]], bool]).decode
_decode_text = Decoder(Text).decode
_decode_tables = Decoder(dict[int, bytes | None]).decode


class Options(Struct):
    seconds_max: Annotated[float, Meta(gt=0)] = SECONDS_MAX


class Script(Service):
    """Runs a game's Lua scenes. All that it holds can be rebuilt from content and a keyframe."""

    kind = "lockstep"

    def start(self, welcome: Welcome, host: Host) -> Subscription:
        _check_first_scene(welcome.game)
        options = read_options(welcome, Options, "script")
        self._host = host
        # The last tick served, and for each of its orders, which of Lua's it was.
        self._served, self._sources = (-1, -1), list[int]()
        self._inline, self._files = welcome.inline, welcome.game.files
        self._ruler: Ruler | None = None
        self._is_withheld = False
        # The store as the world has it, to leave out tables that were written and put back.
        self._tables: dict[int, bytes] = {}
        self._machine = Machine(welcome.game, host, options.seconds_max)
        self._game, self._declared = welcome.game, Declared(welcome.game, host)
        self._machine.answers.declared = self._declared.answer
        self._residence = Residence(welcome.game, host, self._machine.pack)
        self._machine.call("attach", self._residence.call)
        self._machine.answers.files = welcome.game.files
        self._machine.answers.bindings = welcome.game.bindings
        for folder in ("scripts", "scenes"):
            for path in sorted(lua_paths(welcome.game.files, folder).values()):
                self._compile(path, host.ask(ReadFile(welcome.game.files[path])))
        mistake, wanted, has_invariants, has_autopilot = self._machine.call("load")
        if mistake:
            raise ContentError(text_of(mistake))
        return Subscription(
            tables=True,
            draws=True,
            checks=has_invariants,
            pilots=has_autopilot,
            states=[STACK] if STACK in welcome.game.states else [],
            events=wanted.decode().split(),
        )

    def handle(self, message: Message) -> Sequence[Message]:
        if isinstance(message, TickRequest):
            return [self._tick(message)]
        if isinstance(message, DrawRequest):
            return [self._draw(message)]
        return ()

    def trace(self) -> None:
        self._machine.call("trace", monotonic_ns, _note_callback)

    def _compile(self, path: str, source: bytes) -> None:
        source = self._machine.admit(source.removeprefix(BOM_UTF8))
        (problem,) = self._machine.call("compile", path.encode(), source)
        if problem:
            message = text_of(problem)
            raise ContentError(message if message.startswith(path) else f"{path}: {message}")

    def _tick(self, request: TickRequest) -> Orders:
        machine = self._machine
        machine.tick, machine.is_quiet, machine.unprinted = request.tick, request.again, []
        if request.changes is not None:
            self._apply(request.changes)
        if not request.again and any(outcome.refused for outcome in request.outcomes):
            self._tell_refusals(request)
        self._served = (request.timeline, request.tick)
        events = self._pack_events(request.events) if request.events else None
        machine.answers.request = request
        self._declared.begin(request.calls)
        self._residence.begin()
        hooked = self._inline or request.attempt > 0
        packed_orders, packed_tables, ids_used, draws_used = machine.call(
            "tick", request.tick, hooked, events
        )
        orders, self._sources = (
            self._residence.merged(_decode_orders(packed_orders)) if packed_orders else ([], [])
        )
        self._residence.copies.written = last_written(orders) if orders else {}
        if packed_tables and (tables := self._remember(_decode_tables(packed_tables))):
            orders.append(WriteTables(tables))
        return Orders(orders, ids_used, draws_used, self._declared.refusals, machine.unprinted)

    def _tell_refusals(self, request: TickRequest) -> None:
        """Only the instance that gave an order knows its line."""
        is_known = self._served == (request.timeline, request.tick - 1)
        sources = dict(enumerate(self._sources)) if is_known else {}
        for index, outcome in enumerate(request.outcomes):
            if outcome.refused:
                place = index in sources and self._machine.call("place", sources[index] + 1)[0]
                print(
                    f"{text_of(place) + ': ' if place else ''}an order from Lua was refused on "
                    f"tick {request.tick - 1}: {outcome.refused}",
                    file=sys.stderr,
                )

    def _pack_events(self, events: list[Event]) -> bytes:
        return self._machine.pack([(e.name, e.data) for e in events if e.name != SOUND_EVENT])

    def _draw(self, request: DrawRequest) -> Drawing:
        if request.changes is not None:
            self._apply(request.changes)
        self._machine.tick, self._machine.is_quiet = request.tick, False
        viewing = Viewing(self._game, self._declared, request)
        self._machine.answers.viewing = viewing.answer
        self._machine.answers.request = TickRequest(input=request.input)
        self._residence.begin()
        if request.withheld != self._is_withheld:
            self._is_withheld = request.withheld
            self._machine.call("withhold", request.withheld)
        size = request.size or (None, None)
        entry = "check" if request.checks else "pilot" if request.pilots else "draw"
        (shapes,) = self._machine.call(entry, request.tick, request.paused, self._measure, *size)
        drawing = viewing.drawing(_decode_shapes(shapes))
        drawing.scenes, drawing.arriving = _decode_drawn(*self._machine.call("drawn"))
        return drawing

    def _measure(self, packed_text: bytes) -> bytes:
        if self._ruler is None:
            from tickwork.content.fonts.library import Ruler  # only a game that measures pays

            files = self._files
            self._ruler = Ruler(files, lambda path: self._host.ask(ReadFile(files[path])))
        self._host.beat()
        return self._machine.pack(self._ruler.measure(_decode_text(packed_text)))

    def _apply(self, changes: Changes) -> None:
        if stack := changes.states.get(STACK):
            self._machine.call("follow_stack", self._machine.pack(stack))
        if changes.held:
            self._residence.copies.patch(changes.held)
        if changes.keyframe:
            self._residence.copies.forget()
            self._tables = {}
            self._machine.answers.request = TickRequest()
        elif not changes.tables:
            return
        self._remember(changes.tables)
        # In batches, so that Lua never holds a large store twice over.
        entries = list(changes.tables.items())
        for start in range(0, len(entries) or 1, _TABLES_PER_BATCH):
            end = start + _TABLES_PER_BATCH
            batch = self._machine.pack(entries[start:end])
            self._machine.call("patch", changes.keyframe and not start, batch, end >= len(entries))
            self._host.beat()

    def _remember(self, tables: dict[int, bytes | None]) -> dict[int, bytes | None]:
        """Bring the copy of the store up to date, and return those of `tables` that changed it."""
        changed = {id: data for id, data in tables.items() if self._tables.get(id) != data}
        for id, data in changed.items():
            if data is None:
                del self._tables[id]
            else:
                self._tables[id] = data
        return changed


def _note_callback(began_ns: int, file: bytes, name: bytes) -> None:
    spans.emit_since(began_ns, f"{text_of(file)}: {text_of(name)}", "lua")


def _check_first_scene(game: GameInfo) -> None:
    scenes = lua_paths(game.files, "scenes")
    if game.scene not in scenes:
        raise ContentError(
            f"scenes/{game.scene}.lua: the game starts in this scene, but has no such file. "
            f"{suggest(game.scene, scenes)}"
        )
