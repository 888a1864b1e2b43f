"""`Bar`: one pass's rows for an actor, and what pressing one of them does."""

from collections.abc import Callable, Sequence
from itertools import islice
from typing import NamedTuple, cast

from msgspec.structs import replace

from tickwork.hosts.kit import bar_painting
from tickwork.hosts.kit.aiming import refusal_at, targets_for
from tickwork.hosts.kit.brush import Brush, box_at
from tickwork.hosts.kit.console import KIT, Button, Console, Parcel
from tickwork.hosts.kit.readings import Readings
from tickwork.hosts.kit.rows import Identity, OpenChoice, Row, Target, prompted
from tickwork.hosts.kit.stage import Stage
from tickwork.hosts.menus.builder import call_for
from tickwork.hosts.menus.layout import Box, Point
from tickwork.kernel.declared import Order
from tickwork.kernel.entity import Entity
from tickwork.kernel.errors import WorldError
from tickwork.kernel.systems.rules.orders import Release
from tickwork.messages.drawing import Anchor

Hand = Callable[[Order, Row], Order | Sequence[Order] | None]
# The bar and the row, if an order was given.
Used = tuple["Bar", Row] | None
_PAD_TARGETS_MAX = 64


class Look(NamedTuple):
    """How a button of the game's own should be drawn. A pad's focus counts as `hovered`."""

    hovered: bool
    aiming: bool


class Bar:
    """An actor's abilities on the screen, as one pass declared them."""

    def __init__(
        self, console: Console, brush: Brush, stage: Stage, actor: Entity | None, rows: list[Row]
    ) -> None:
        self.rows, self.brush, self.stage = rows, brush, stage
        self.read: Readings = stage.read
        self.player, self.actor_id = self.read.player, actor.id if actor else 0
        self.console, self.selection = console, console.selection(self.player)
        self.hand: Hand | None = None
        self.pick: float | None = None
        # What it answers, if it is that of a choice.
        self.choice: OpenChoice | None = None
        self.boxes: dict[Identity, Box] = {}
        self.prompts = prompted(rows, None)
        self._shown = console.declaring(brush.screen)
        self._is_live = not stage.is_frozen
        if self._is_live:
            self._shown.bars.append(self)

    def find(self, identity: object) -> Row | None:
        rows = self.rows if identity else ()
        return next((row for row in rows if row.identity == identity), None)

    @property
    def is_choice(self) -> bool:
        return self.choice is not None

    @property
    def aiming(self) -> Row | None:
        """The row that waits for a target."""
        return self.find(self.selection.aiming)

    @property
    def hovered(self) -> Row | None:
        """The row that has the focus, or else the one under the pointer."""
        return self.find(
            self.console.hovered if self.selection.focus is None else self.selection.focus
        )

    def button(self, row: Row, at: Point, size: Point, anchor: Anchor = "top_left") -> Look:
        """Make this rectangle of the picture press the row."""
        self.boxes[self._own(row).identity] = box = box_at(at, size, anchor)
        if self._is_live:
            self._shown.buttons.append(Button(box, self, row))
        return Look(row is self.hovered, row is self.aiming)

    def outline(self, row: Row, look: Look) -> None:
        """For a script's button, which cannot know how it looks."""
        if look.hovered or look.aiming:
            theme = self.brush.theme
            color = theme.accent if look.aiming else theme.text
            self.brush.fill(self.boxes[row.identity], color, rim=self.brush.size / 10)

    def overlay(self, brief: bool = False) -> None:
        """Draw the tooltip, the marks on targets and the last refusal.

        A `brief` tooltip has only the forecast, or why not, for a card that shows the rest.
        """
        bar_painting.paint_overlay(self, brief)

    def press(self, row: Row, target: Target | None = None) -> None:
        """As its key does or, with a `target`, use it there. A running charge is released."""
        if target is None:
            self.strike(self._own(row))
        else:
            self._use(self._own(row), target)
        self.console.revision += 1

    def strike(self, row: Row, by_key: bool = True) -> Used:
        running = self.read.view.running(row.caster) if row.is_released else None
        if running and running.ability == row.ability:  # as after a load, with no key down
            self.release(row)
            return None
        if row.aim == "none" or (row.is_aimed and row.target is not None):
            return self._use(row, row.target)
        if row.follows_pointer:
            return self._use(row, self.pointed_at(row) or self._nearest(row))
        if row.takes_nearest:
            return self._use(row, self._nearest(row))
        if row is not self.aiming:
            if row.is_ready:
                self.selection.aim(row)
                self.selection.refusal = ""
                self.console.play(self.brush.theme, "move")
            else:
                self.console.refuse(self, row.why)
            return None
        if self.selection.picked and not self.selection.chosen:
            return self._use(row, self.picked)
        target = self.likely_target(row, by_key) or self._nearest(row)
        return self._choose(row, target) if self.selection.chosen else self._use(row, target)

    def click(self, row: Row, in_picture: bool = False) -> Used:
        """While it is being aimed. A click on nobody does nothing."""
        target = self.pointed_at(row, in_picture)
        return None if target is None else self._choose(row, target)

    def give_up(self) -> None:
        self.selection.aim(None)
        self.console.play(self.brush.theme, "cancel")

    def step_target(self, row: Row, step: int) -> None:
        ids = [each.id for each in targets_for(self.read, row, _PAD_TARGETS_MAX)]
        if ids:
            now = self.selection.chosen or ids[0]
            # By age, as the order by distance changes under the player's thumb.
            ids.sort()
            self.selection.chosen = ids[(ids.index(now) + step) % len(ids) if now in ids else 0]
            self.console.play(self.brush.theme, "move")

    def release(self, row: Row) -> None:
        self._give(Release(self.read.world.entity(self.actor_id), row.ability), row, None)

    @property
    def picked(self) -> list[Entity]:
        return list(filter(self.read.sees, map(self.read.world.entity, self.selection.picked)))

    def pointed_at(self, row: Row, in_picture: bool = False) -> Target | None:
        """Of several actors under the pointer, one that will do."""
        place, point = self.console.place, self.console.point
        if in_picture or self.console.button_at(place):
            point = None
        if row.aim != "actor":
            return point
        under = list(islice(self.stage.under(place, point, self.pick), 8))
        fitting = (each for each in under if refusal_at(self.read, row, each) is None)
        return next(fitting, under[0] if under else None)

    def likely_target(self, row: Row, by_pointer: bool = True) -> Target | None:
        """Where a press would use it now."""
        if row is self.aiming:
            chosen = self.read.world.entity(self.selection.chosen)
            if self.selection.chosen and self.read.sees(chosen):
                return chosen
            if by_pointer and (pointed := self.pointed_at(row)) is not None:
                return pointed
        return cast(Target | None, row.target)

    def _nearest(self, row: Row) -> Entity | None:
        return next(iter(targets_for(self.read, row)), None)

    def _choose(self, row: Row, target: Target | None) -> Used:
        if row.targets_max == 1 or not isinstance(target, Entity):
            return self._use(row, target)
        self.selection.chosen = 0
        if target.id in self.selection.picked:
            self.selection.picked.remove(target.id)
        elif (refusal := refusal_at(self.read, row, target)) is not None:
            self.console.refuse(self, refusal.words)
        elif len(picked := [*self.picked, target]) >= row.targets_max:
            return self._use(row, picked)
        else:
            self.selection.picked.append(target.id)
        return None

    def _use(self, row: Row, target: Target | None) -> Used:
        if row.identity in self.console.waiting:
            return None
        if row.lacks or (target is None and row.aim != "none"):
            self.console.refuse(self, row.why or "Choose a target.")
        elif (refusal := refusal_at(self.read, row, target)) is not None:
            self.console.refuse(self, refusal.words)
        else:
            self.selection.aim(None)
            self.selection.refusal = ""
            self.console.play(self.brush.theme, "accept")
            self._give(self.read.order(row, target), row, row.identity)
            return self, row
        return None

    def _give(self, order: Order, row: Row, identity: Identity | None) -> None:
        handed = self.hand(order, row) if self.hand else order
        orders = handed if isinstance(handed, Sequence) else [] if handed is None else [handed]
        calls = [replace(call_for(self.read.world, each, self.player), by=KIT) for each in orders]
        if calls:
            self.console.outbox.append(Parcel(calls, self, identity))
            self.console.waiting |= {identity} if identity else set()

    def _own(self, row: Row) -> Row:
        if not any(row is each for each in self.rows):
            raise WorldError(f"{row!r:.80} is not one of this bar's rows. Take it from bar.rows.")
        return row
