"""A script service over a small fake host, which keeps the store and the timers."""

import copy

import numpy as np

from tickwork.messages.codec import Codec
from tickwork.messages.game import FieldInfo, GameInfo
from tickwork.messages.holdings import SHAPE, Cells, Patch, ids_of, is_raw
from tickwork.messages.orders import (
    AddComponent,
    CancelTimer,
    Destroy,
    Emit,
    Event,
    RemoveComponent,
    SetFields,
    SetState,
    Spawn,
    StartTimer,
    WriteColumns,
    WriteTables,
)
from tickwork.messages.protocol import (
    Changes,
    DrawRequest,
    FromService,
    Hold,
    LendIds,
    ReadFile,
    ReadState,
    Release,
    TickRequest,
    Welcome,
)
from tickwork.services.script.service import Script

STREAM_KEY = 0xF123456789ABCDEF
COMPONENTS = {
    "Pos": {
        "x": FieldInfo("float", "<f4", default=0.0),
        "y": FieldInfo("float", "<f4", default=0.0),
    },
    "Guard": {},
    "Health": {"points": FieldInfo("int", "<i2", required=True)},
    "Look": {
        "color": FieldInfo("color", "<u4", default=0xFFFFFFFF),
        "mood": FieldInfo("enum", "|u1", default="calm", choices=["calm", "angry"]),
        "target": FieldInfo("entity", "<u8"),
        "size": FieldInfo("float", "<f8", length=2, default=[1.0, 1.0]),
        "blob": FieldInfo("bytes", "|u1", default=b""),
    },
}


class FakeWorld:
    def __init__(self):
        self.tick = 0
        self.tables = {}
        self.entities = {}
        self.states = {"Match": {"score": [0, 0], "names": {"a": 1}, "winner": None}}
        self.timers = []
        self.events = []
        self.next_id = 2**32 + 1
        self.draws = 0

    def apply(self, reply):
        self.tick += 1
        self.events = []
        self.next_id += reply.ids_used
        self.draws += reply.draws_used
        for order in reply.orders:
            self._carry_out(copy.deepcopy(order))
        for due, timer in list(self.timers):
            if due == self.tick:
                self.timers.remove((due, timer))
                self.events.append(Event(timer.name, timer.data, self.tick, 0))
                if timer.every:
                    self.timers.append((due + timer.every, timer))

    def _carry_out(self, order):
        match order:
            case WriteTables(tables):
                assert all(self.tables.get(id) != data for id, data in tables.items())
                self.tables = {id: data for id, data in (self.tables | tables).items() if data}
            case Spawn(components, entity):
                self.entities[entity] = {
                    name: _whole(name, components[name]) for name in components
                }
            case Destroy(entity):
                del self.entities[entity]
            case SetFields(entity, component, fields):
                self.entities[entity][component].update(fields)
            case WriteColumns(ids, columns):
                for key, data in columns.items():
                    component, name = key.split(".")
                    values = np.frombuffer(data, COMPONENTS[component][name].dtype).tolist()
                    for entity, value in zip(ids_of(ids).tolist(), values, strict=True):
                        self.entities.get(entity, {}).get(component, {})[name] = value
            case AddComponent(entity, component, fields):
                self.entities[entity][component] = _whole(component, fields)
            case RemoveComponent(entity, component):
                del self.entities[entity][component]
            case SetState(state, fields):
                self.states[state].update(fields)
            case Emit(name, data):
                self.events.append(Event(name, data, self.tick, 0))
            case StartTimer():
                self.timers.append((self.tick + order.ticks, order))
            case CancelTimer(name):
                self.timers = [entry for entry in self.timers if entry[1].name != name]


def _whole(component, fields):
    return {name: info.default for name, info in COMPONENTS[component].items()} | fields


class FakeHolding:
    """Every patch is whole."""

    def __init__(self, selection):
        self.selection, self.ids, self.keys = selection, [], []

    def patch(self, entities):
        wanted = set(self.selection.components)
        found = [id for id, has in entities.items() if wanted <= set(has)]
        ids = self.ids if self.selection.listed else found[: self.selection.limit or None]
        patch = Patch(np.array(ids, "<i8").tobytes(), total=len(found))
        patch.present = bytes(id in found for id in ids)
        rows = [entities.get(id, {}) for id in ids]
        for key in self.keys:
            if key == SHAPE:
                shapes = [sum(2**n for n, c in enumerate(COMPONENTS) if c in row) for row in rows]
                patch.shapes = dict(zip(shapes, map(list, rows), strict=True))
                patch.columns[key] = Cells(np.array(shapes, "<u2").tobytes())
                continue
            component, name = key.split(".")
            info = COMPONENTS[component][name]
            values = [row[component][name] if component in row else 0 for row in rows]
            is_bytes = is_raw(info.kind, info.length)
            patch.columns[key] = Cells(
                np.array(values, info.dtype).tobytes() if is_bytes else values
            )
        return patch


def scene(update="", *, top="", **callbacks):
    """A scene's source. `top` is on line 1, and `update` on line 2."""
    parameters = {"on_event": "name, data", "on_timer": "name"}
    others = "".join(
        f"function main.{name}({parameters.get(name, '')}) {body} end\n"
        for name, body in callbacks.items()
    )
    return f"local main = {{}} {top}\nfunction main.update(dt) {update} end\n{others}return main"


class Rig:
    def __init__(self, main, files=None, **welcome):
        sources = {"scenes/main.lua": main, "sounds/hit.wav": "", "images/bat.png": ""}
        self.files = {
            path: source.encode() if isinstance(source, str) else source
            for path, source in (sources | (files or {})).items()
        }
        game = GameInfo(
            name="test",
            scene="main",
            players=2,
            controls={"jump": "button", "move": "axis"},
            components=COMPONENTS,
            states=["Match"],
            files={path: f"#{path}" for path in self.files},
        )
        self.welcome = Welcome(game=game, seed=1, **welcome)
        self.world = FakeWorld()
        self.beats = 0
        self.restart()

    def ask(self, query):
        world = self.world
        match query:
            case ReadFile(hash):
                return self.files[hash[1:]]
            case Hold(number, selection, keys, ids):
                if selection:
                    self.held[number] = FakeHolding(selection)
                self.held[number].keys += keys
                self.held[number].ids += ids_of(ids).tolist()
                return self.held[number].patch(world.entities)
            case Release(numbers):
                self.held = {n: each for n, each in self.held.items() if n not in numbers}
            case ReadState(state):
                return world.states[state]
            case LendIds(count):
                return list(range(world.next_id, world.next_id + count))

    def beat(self):
        self.beats += 1

    def impatient(self, seconds=0.02):
        """From here on: a busy machine may take longer than that to load the scripts."""
        self.service._machine._seconds_max = seconds
        return self

    def restart(self):
        self.service = Script()
        self.subscription = self.service.start(self.welcome, self)
        self.keyframe()

    def keyframe(self):
        self.held = {}
        self.changes = Changes(keyframe=True, tables=dict(self.world.tables))

    def jump(self, world):
        """Go to a copy of `world`, telling the service only of the tables that differ."""
        old, new = self.world.tables, world.tables
        differing = {id: new.get(id) for id in old | new if old.get(id) != new.get(id)}
        self.world, self.changes = copy.deepcopy(world), Changes(tables=differing)

    def tick(self, **fields):
        world = self.world
        lease = {"stream_key": STREAM_KEY, "stream_position": world.draws}
        lease |= {"ids": self.ask(LendIds(4)), "events": world.events}
        reply = self._send(TickRequest(tick=world.tick + 1, **lease | fields))
        world.apply(reply)
        return reply

    def orders(self, **fields):
        """The next tick's orders, without its tables."""
        return [order for order in self.tick(**fields).orders if type(order) is not WriteTables]

    def draw(self, **fields):
        return self._send(DrawRequest(tick=self.world.tick, **fields)).shapes

    def _send(self, request):
        request.changes, self.changes = self.changes, None
        if self.held:
            request.changes = request.changes or Changes()
            request.changes.held = {n: h.patch(self.world.entities) for n, h in self.held.items()}
        (reply,) = self.service.handle(request)
        # A reply must mean the same inline and over a socket.
        codec = Codec(FromService)
        assert repr(codec.decode(codec.encode(reply))) == repr(reply)
        return reply


def evaluate(expression, setup="", top=""):
    """The value of a Lua expression on the first tick."""
    rig = Rig(scene(f"{setup} world:emit('value', {{value = {expression}}})", top=top))
    return rig.orders()[-1].data.get("value")
