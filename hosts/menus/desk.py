"""A viewer's menus: it shows those that are declared, takes strokes, and gives the orders."""

from collections import Counter, deque
from collections.abc import Callable, Sequence
from functools import lru_cache, partial
from time import monotonic_ns
from typing import NamedTuple

from msgspec.structs import replace

from tickwork.hosts.authoring.screen import Screen
from tickwork.hosts.menus import keying, pointing
from tickwork.hosts.menus.layout import Point
from tickwork.hosts.menus.opened import Opened, Sound
from tickwork.hosts.menus.painting import Painter
from tickwork.hosts.supervision.plan import Act
from tickwork.hosts.ticking.inbox import Inbox
from tickwork.hosts.ticking.simulation import Simulation
from tickwork.messages import menus
from tickwork.messages.drawing import AnyShape
from tickwork.messages.menus import AnyWidget, Edit, Edits, Effect, Grab, Hold, Menu, Stroke, Value
from tickwork.messages.orders import Fields, Outcome

MENU = "menu"
_REFUSAL_LENGTH_MAX = 300
_TONE = {"seconds": 0.04, "gain": 0.4}


class _Change(NamedTuple):
    """A new value, whose order the next pass makes."""

    shown: Opened
    key: str
    player: int


class Desk:
    def __init__(self, simulation: Simulation, inbox: Inbox, acts: deque[Act]) -> None:
        self._simulation, self._inbox, self._acts = simulation, inbox, acts
        self.edits = Edits()
        self.grab: Grab | None = None
        self.sounds: list[Fields] = []
        # Goes up whenever a pass may come out differently, though the world is the same.
        self.revision = 0
        self._open: dict[str, Opened] = {}
        self._painted: tuple[object, list[AnyShape]] = (None, [])
        self._changes: list[_Change] = []
        # By key, the orders that have had no tick yet. Those of `_decisive` may change the menus.
        self._in_flight: Counter[str] = Counter()
        self._decisive: set[str] = set()
        self._paused = False
        self._content: object = None

    def show(self, declared: Sequence[Menu], picture: Point, paused: bool) -> list[AnyShape]:
        """Take the menus of a pass, which was given `edits`, and draw them."""
        content, self._paused = self._simulation.game.content, paused
        if content is not self._content:
            self._content, self._painted = content, (None, [])
            self._measure = lru_cache(maxsize=4096)(
                partial(_measure, Screen(picture, content=content))
            )
        if self._painted[0] == (declared, picture, paused, self.revision):
            return self._painted[1]
        revision, now_ns, players = self.revision, monotonic_ns(), self._simulation.info.players
        self._open = {
            data.key: self._open.get(data.key) or Opened(data, self, now_ns) for data in declared
        }
        for data in declared:
            self._open[data.key].update(data, picture, players, self._measure, now_ns)
        self._settle({widget.key: widget for data in declared for widget in data.widgets})
        screen = Screen(picture, content=content)
        for shown in sorted(self._open.values(), key=lambda shown: not shown.data.hud):
            if shown.data.hud or not shown.data.frozen:
                Painter(screen, shown, self._decisive if paused else ()).paint()
        self.grab = self._grab() if self._open and self._inbox.is_live else None
        self._painted = (declared, picture, paused, revision), screen.shapes
        return screen.shapes

    def work(self, redraw: Callable[[], object]) -> None:
        """Each stroke meets the menus as the one before left them, its order's tick included."""
        strokes = self._inbox.strokes
        while strokes and (self._paused or not self._decisive):
            stroke = strokes.popleft()
            if stroke.what == "point" and strokes and strokes[0].what == "point":
                continue
            redraw()
            if self.grab:
                self._route(stroke)
                self.revision += 1
                redraw()

    def forget_orders(self) -> None:
        """The world has jumped, and they were meant for the one before."""
        self._inbox.withdraw(MENU)
        self._in_flight.clear()
        self._decisive.clear()
        self.edits.values.clear()
        self.revision += 1

    def press(self, shown: Opened, widget: AnyWidget | None, player: int) -> None:
        key, effect = (widget.key, widget.effect) if widget else (shown.data.key, shown.data.cancel)
        if key not in self._decisive:
            self.edits.values[key] = Edit(True)
            self._carry_out(shown, key, effect, player, decisive=True)

    def change(
        self, shown: Opened, widget: menus.Valued, value: Value, player: int, sends: bool = True
    ) -> None:
        self.edits.values[widget.key] = Edit(value, None if sends else widget.value)
        if sends:
            shown.refusal = ""
            self._changes.append(_Change(shown, widget.key, player))

    def play(self, shown: Opened, sound: Sound) -> None:
        if given := getattr(shown.data.theme, f"{sound}_sound"):
            self.sounds.append(sound_data(given))

    def _settle(self, widgets: dict[str, AnyWidget]) -> None:
        """Send the orders that this pass made, and drop the edits that have done their work."""
        changes, self._changes = self._changes, []
        for shown, key, player in changes:
            widget = widgets.get(key)
            if widget and (isinstance(widget, menus.Field) or key not in self._decisive):
                decisive = isinstance(widget, menus.Listing | menus.Field)
                self._carry_out(shown, key, widget.effect, player, decisive)
        before = dict(self.edits.values), dict(self.edits.firsts)
        for key, edit in before[0].items():
            widget = widgets.get(key)
            if not isinstance(widget, menus.Valued) or edit.over not in (None, widget.value):
                del self.edits.values[key]
            elif edit.over is None and not self._in_flight[key]:
                # With no order it is the viewer's to keep, until the game gives another.
                self.edits.values[key] = Edit(edit.value, widget.value)
        self.edits.firsts = {key: first for key, first in before[1].items() if key in widgets}
        for shown in self._open.values():
            for spot in shown.layout.spots:
                if isinstance(spot.widget, menus.Listing) and spot.widget.key in self.edits.firsts:
                    shown.scroll_list(spot, self.edits.firsts[spot.widget.key])
        self.revision += before != (self.edits.values, self.edits.firsts)

    def _carry_out(
        self, shown: Opened, key: str, effect: Effect | None, player: int, decisive: bool
    ) -> None:
        if effect is None:
            return
        act = _act_of(effect)
        if act and (self._paused or not effect.orders):
            self._acts.append(act)
            act = None
        if effect.orders:
            self._in_flight[key] += 1
            self._decisive |= {key} if decisive else set()
            orders = [replace(order, player=player, by=MENU) for order in effect.orders]
            self._inbox.give(orders, partial(self._answered, shown, key, act))

    def _answered(
        self, shown: Opened, key: str, act: Act | None, outcomes: Sequence[Outcome]
    ) -> None:
        self.revision += 1
        self._in_flight -= Counter([key])
        self._decisive.discard(key)
        widget = next((each for each in shown.data.widgets if each.key == key), None)
        if not (self._in_flight[key] or isinstance(widget, menus.Listing)):
            self.edits.values.pop(key, None)
        if reason := next((outcome.refused for outcome in outcomes if outcome.refused), ""):
            shown.refusal = reason[:_REFUSAL_LENGTH_MAX]
            self.play(shown, "refuse")
        elif act:
            self._acts.append(act)

    def _workable(self) -> list[Opened]:
        """From the front."""
        return [each for each in reversed(self._open.values()) if not each.data.frozen]

    def _front(self, player: int) -> Opened | None:
        """The menu that has a player's keys: the last to take them, or else a field in use."""
        own = [each for each in self._workable() if each.data.player in (None, player)]
        takers = [each for each in own if not each.data.hud]
        return next(iter(takers or [each for each in own if each.draft and not player]), None)

    def _grab(self) -> Grab:
        fronts = ((player, self._front(player)) for player in range(self._simulation.info.players))
        holds = [
            Hold(n, tuple(m.data.keep), m.cancels, m.types, m.on_board) for n, m in fronts if m
        ]
        boxes = [each.layout.panel for each in self._workable() if each.data.hud]
        return Grab(tuple(holds), tuple((box.x, box.y, box.right, box.bottom) for box in boxes))

    def _route(self, stroke: Stroke) -> None:
        if stroke.player >= self._simulation.info.players:
            return
        shown = self._front(stroke.player)
        if stroke.what in ("key", "pad", "text"):
            if shown and stroke.at_ns >= shown.opened_ns:
                keying.strike(shown, stroke)
            return
        huds = [each for each in self._workable() if each.data.hud]
        under = (each for each in huds if each.held or each.layout.panel.has(stroke.place))
        shown = None if stroke.what == "leave" else shown or next(under, None)
        for other in self._open.values():
            if other is not shown:
                pointing.leave(other)
        if shown:
            pointing.point(shown, replace(stroke, player=shown.data.player or stroke.player))


def _act_of(effect: Effect) -> Act | None:
    if effect.action is None:
        return None
    target = effect.slot if effect.action in ("save", "load") else effect.code
    return Act(menus.HOST_ACTIONS[effect.action], target=target, name=effect.name)


def sound_data(sound: str | float) -> Fields:
    """From a name under sounds/, or a tone's hertz."""
    return {"name": sound} if isinstance(sound, str) else {"hertz": sound, **_TONE}


def _measure(
    screen: Screen, text: str, font: str | tuple[str, ...], size: float, width: float
) -> Point:
    return screen.measure(text, size, font=font, width=width)
