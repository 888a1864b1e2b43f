"""What one viewer has of the kit between passes. None of it is in the world."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import partial
from typing import TYPE_CHECKING, NamedTuple

from msgspec.structs import replace

from tickwork.hosts.kit.cues import Cues
from tickwork.hosts.kit.steering import Steering
from tickwork.hosts.kit.tooltips import Foresight
from tickwork.hosts.menus.desk import sound_data
from tickwork.hosts.menus.layout import Box, Point
from tickwork.kernel.systems.rules.running import running_of
from tickwork.kernel.systems.turns.clock import clock_of
from tickwork.kernel.world import World
from tickwork.messages.menus import Grab, Stroke, Theme
from tickwork.messages.orders import Call, Fields, Outcome

if TYPE_CHECKING:
    from tickwork.hosts.authoring.screen import Screen
    from tickwork.hosts.kit.bar import Bar
    from tickwork.hosts.kit.rows import Identity, Row
    from tickwork.hosts.ticking.inbox import Inbox

KIT = "kit"
_REFUSAL_S, _REFUSAL_LENGTH_MAX = 2.0, 300


@dataclass
class Selection:
    """What one player is in the middle of. Actors are ids."""

    focus: "Identity | None" = None
    aiming: "Identity | None" = None
    picked: list[int] = field(default_factory=list)
    # The target that a pad has stepped to.
    chosen: int = 0
    foresight: Foresight = field(default_factory=Foresight)
    refusal: str = ""
    # The actor of the bar that says it, and whether that is a choice.
    refused_by: tuple[int, bool] = (0, False)
    # A tick, and how many seconds after it.
    refused_at: tuple[int, float] = (0, 0.0)

    def aim(self, row: "Row | None") -> None:
        self.aiming, self.picked, self.chosen = row.identity if row else None, [], 0

    def refusal_now(self, world: World) -> str:
        tick, began = self.refused_at
        if self.refusal and clock_of(world).since(tick, began + _REFUSAL_S) >= began + _REFUSAL_S:
            self.refusal = ""
        return self.refusal


class Button(NamedTuple):
    box: Box
    bar: "Bar"
    row: "Row"


@dataclass
class Shown:
    """What one pass declared."""

    screen: "Screen | None" = None
    bars: "list[Bar]" = field(default_factory=list)
    buttons: list[Button] = field(default_factory=list)
    # By id, the actors that the game shows in the picture itself.
    boxes: dict[int, Box] = field(default_factory=dict)
    # Where the pointer gets an answer and presses nothing, and the panels that swallow clicks.
    hints: list[Box] = field(default_factory=list)
    panels: list[Box] = field(default_factory=list)
    cues: list[Cues] = field(default_factory=list)


class Parcel(NamedTuple):
    orders: list[Call]
    bar: "Bar"
    # Of the row that is being used, or None for a release, whose refusal is no news.
    identity: "Identity | None"


class Console:
    def __init__(self) -> None:
        # Goes up whenever a pass may come out differently, though the world is the same.
        self.revision = 0
        self.shown, self._coming = Shown(), Shown()
        # The pointer, in the picture and in the world.
        self.place: Point | None = None
        self.point: Point | None = None
        self.hovered: Identity | Box | None = None
        self.selections: dict[int, Selection] = {}
        self.outbox: list[Parcel] = []
        # The rows whose orders have had no tick yet.
        self.waiting: set[Identity] = set()
        self.sounds: list[Fields] = []
        self.undone: list[int] = []
        self.has_rolled_back = False
        self._cues: dict[int, Cues] = {}
        self._cues_since = 0
        self._steering = Steering(self)

    def declaring(self, screen: "Screen") -> Shown:
        if self._coming.screen is not screen:
            self._coming = Shown(screen)
        return self._coming

    def selection(self, player: int) -> Selection:
        return self.selections.setdefault(player, Selection())

    def cues_for(self, screen: "Screen") -> Cues:
        """Each call of a pass has its own."""
        shown = self.declaring(screen)
        key = len(shown.cues)
        if key not in self._cues:
            self._cues[key] = Cues(self._cues_since)
        shown.cues.append(self._cues[key])
        return self._cues[key]

    def settle(self, screen: "Screen") -> None:
        """The pass is over, and strokes now meet what it declared."""
        self.shown, self.has_rolled_back = self.declaring(screen), False
        for player, selection in self.selections.items():
            bars = [bar for bar in self.shown.bars if bar.player == player]
            if selection.aiming and not any(bar.aiming for bar in bars):
                selection.aim(None)
        self._hover()

    def added_to(self, grab: Grab | None) -> Grab | None:
        """What the menus take of the devices, and what the bars do."""
        shown = self.shown
        if not (shown.bars or shown.hints):
            return grab
        grab, boxes = grab or Grab(), [*shown.panels, *(each.box for each in shown.buttons)]
        areas = tuple((box.x, box.y, box.right, box.bottom) for box in boxes)
        keys, pads = self._steering.wanted()
        return replace(grab, areas=grab.areas + areas, keys=keys, pads=pads)

    def only_notes(self, stroke: Stroke) -> bool:
        """Follow the pointer. False if the stroke does more than move it."""
        if stroke.what in ("point", "drift") or (stroke.what == "key_down" and stroke.world):
            before, self.place, self.point = (self.place, self.point), stroke.place, stroke.world
            if before != (self.place, self.point):
                self._follow_pointer(has_moved=self.place != before[0])
        elif stroke.what in ("press", "leave"):
            self.place = stroke.place if stroke.what == "press" else None
        self._hover()
        return stroke.what in ("point", "drift")

    def work(self, stroke: Stroke, menus: Grab | None) -> None:
        """Against the last pass, which must be of the world as it stands."""
        x, y = stroke.place
        if stroke.what == "press" and menus:
            is_over = menus.covers(x, y)
            if is_over or any(hold.player == 0 for hold in menus.holds):
                return
        self._steering.strike(stroke)
        self.revision += 1

    def button_at(self, place: Point | None) -> Button | None:
        buttons = reversed(self.shown.buttons)
        return next((each for each in buttons if place and each.box.has(place)), None)

    def send(self, inbox: "Inbox") -> None:
        parcels, self.outbox = self.outbox, []
        for parcel in parcels:
            if inbox.is_live:
                inbox.give(parcel.orders, partial(self.answered, parcel))
            else:
                self.waiting.clear()

    def answered(self, parcel: Parcel, outcomes: Sequence[Outcome]) -> None:
        if parcel.identity:
            self.waiting.discard(parcel.identity)
            if reason := next((each.refused for each in outcomes if each.refused), ""):
                self.refuse(parcel.bar, reason)

    def refuse(self, bar: "Bar", words: str) -> None:
        selection, world = self.selection(bar.player), bar.read.world
        selection.refusal = words[:_REFUSAL_LENGTH_MAX]
        selection.refused_by = bar.actor_id, bar.is_choice
        selection.refused_at = world.tick, clock_of(world).since(world.tick)
        self.play(bar.brush.theme, "refuse")
        self.revision += 1

    def play(self, theme: Theme, sound: str) -> None:
        if given := getattr(theme, f"{sound}_sound"):
            self.sounds.append(sound_data(given))

    def jumped(self, world: World, rollback: bool, inbox: "Inbox") -> None:
        for selection in self.selections.values():
            selection.foresight = Foresight()
        self.revision += 1
        self.has_rolled_back = rollback
        if not rollback:
            inbox.withdraw(KIT)
            has_rules = getattr(world.blueprint, "catalog", None)
            self._cues, self._cues_since = {}, running_of(world).next_event if has_rules else 0
            self.selections, self.outbox, self.waiting = {}, [], set()
            self.shown = self._coming = Shown()

    def _follow_pointer(self, has_moved: bool) -> None:
        """It takes over from the arrows and the pad, but not from another player's."""
        is_alone = len({bar.player for bar in self.shown.bars}) == 1
        for player, selection in self.selections.items():
            self.revision += selection.aiming is not None
            if has_moved and (is_alone or player == 0):
                self.revision += selection.focus is not None
                selection.chosen, selection.focus = 0, None

    def _hover(self) -> None:
        button, place = self.button_at(self.place), self.place
        hints = (box for box in self.shown.hints if place and box.has(place))
        hovered = button.row.identity if button else next(hints, None)
        self.revision += hovered != self.hovered
        self.hovered = hovered
