"""A menu on show: its page, focus and scroll, none of which anything else depends on."""

from typing import Literal, Protocol

from msgspec.structs import replace

from tickwork.hosts.menus.drafts import BOARD, Draft
from tickwork.hosts.menus.layout import (
    Layout,
    Measure,
    Metrics,
    Point,
    Spot,
    area_of,
    is_card,
    lay_out,
)
from tickwork.messages import menus
from tickwork.messages.menus import AnyWidget, Edits, Menu, Stroke, Value

Sound = Literal["move", "accept", "cancel", "refuse"]
BACK = "\0back"
# Nobody reacts to a new menu sooner, so an earlier press was meant for the game.
REACTION_NS = 250 * 10**6


class Owner(Protocol):
    """What a menu asks of whoever shows it."""

    edits: Edits

    def press(self, shown: "Opened", widget: AnyWidget | None, player: int) -> None:
        """A button or, for None, the menu's way out."""

    def change(
        self, shown: "Opened", widget: menus.Valued, value: Value, player: int, sends: bool = True
    ) -> None: ...

    def play(self, shown: "Opened", sound: Sound) -> None: ...


class Opened:
    layout: Layout

    def __init__(self, data: Menu, owner: Owner, now_ns: int) -> None:
        self.data, self.owner = data, owner
        # The keys of the submenus that were entered, and of the widget with the focus.
        self.path: list[str] = []
        self.focus = ""
        self.draft: Draft | None = None
        self.refusal = ""
        # The key of the widget that the pointer went down on, and the part of it.
        self.held: tuple[str, object] | None = None
        # Whether W, A, S and D brought the focus here, so that they do not begin to type.
        self.walked = False
        self.skips_text = False
        self.last_click: tuple[int, Point] = (0, (0.0, 0.0))
        self.opened_ns, self._armed = now_ns, False
        self._scroll, self._line = 0.0, 0
        self._offered: set[str] = set()

    def update(
        self, data: Menu, picture: Point, players: int, measure: Measure, now_ns: int
    ) -> None:
        thawed = self.data.frozen and not data.frozen
        self.data, self._area = data, area_of(data, picture, players)
        # Not while another player plays on behind it.
        self.shades = not data.hud and (
            data.player is None or players == 1 or self._area[2:] != picture
        )
        self._metrics = [Metrics(data.theme, picture, measure, tight) for tight in (False, True)]
        self._usable = {each.key: each for each in data.widgets if each.enabled}
        while self.path and not isinstance(self._usable.get(self.path[-1]), menus.Submenu):
            self.path.pop()
        if self.draft and not isinstance(self._usable.get(self.draft.key), menus.Field):
            self.draft = None
        if data.frozen:
            self.draft = self.held = None
            self.focus = "" if data.hud else self.focus
        offered = {each.key for each in data.widgets if not isinstance(each, menus.Label)}
        new = offered - self._offered
        fresh = [each for each in data.widgets if each.key in new]
        # A new question under the old title, as when one upgrade follows another.
        if thawed or len(fresh) > max(len(offered) / 2, 1) or any(map(is_card, fresh)):
            self.opened_ns, self._armed = now_ns, False
        self._offered = offered
        self.arrange()

    def arrange(self) -> None:
        page = self.path[-1] if self.path else ""
        title = self._usable[page].label if page else self.data.title
        widgets = [each for each in self.data.widgets if each.page == page]
        data = self.data
        if self.draft and self.on_board:
            field = self._usable[self.draft.key]
            title, data = field.label, replace(data, width=0)
            widgets = [replace(field, label="", description="", row=0), *self.draft.board()]
        elif page:
            widgets.append(menus.Button(key=BACK, label=data.theme.back))
        self.title = title
        for metrics in self._metrics:
            self.layout = lay_out(data, title, widgets, self._area, metrics, self._scroll)
            if not self.layout.scroll_max:
                break
        self._scroll = self.layout.scroll
        if spot := self.focused:
            self._line = spot.line
        elif not data.hud and (stops := self.stops()):
            nearest = min(stops, key=lambda s: (not s.widget.enabled, abs(s.line - self._line)))
            self.focus = nearest.widget.key
            self.reveal(nearest)

    def stops(self) -> list[Spot]:
        """Those that can have the focus. A disabled one can, if it has something to say."""
        return [
            spot
            for spot in self.layout.spots
            if not isinstance(spot.widget, menus.Label)
            and (spot.widget.enabled or spot.widget.description)
            and (spot.widget.key.startswith(BOARD) or not self.on_board)
        ]

    @property
    def focused(self) -> Spot | None:
        return next((spot for spot in self.stops() if spot.widget.key == self.focus), None)

    @property
    def on_board(self) -> bool:
        return bool(self.draft and self.draft.on_board)

    @property
    def cancels(self) -> bool:
        return bool(self.draft or self.path or self.data.cancel)

    @property
    def types(self) -> bool:
        return bool(self.draft) or isinstance(getattr(self.focused, "widget", None), menus.Field)

    def value(self, widget: menus.Valued) -> Value:
        return self.owner.edits.value(widget.key, widget.value)

    def index(self, widget: menus.Choice | menus.Listing) -> int:
        count = len(widget.options) if isinstance(widget, menus.Choice) else widget.count
        return self.owner.edits.marked(widget.key, count, widget.value)

    def is_meant(self, stroke: Stroke) -> bool:
        """A new menu takes no press until the player has had time to see it, and has let up."""
        self._armed |= stroke.at_ns >= self.opened_ns + REACTION_NS and not stroke.rapid
        return self._armed or self.data.hud

    def move_focus(self, spot: Spot, player: int) -> None:
        if spot.widget.key != self.focus:
            if self.draft and not self.draft.on_board:
                self.commit(player)
            self.focus, self.refusal, self._line = spot.widget.key, "", spot.line
            self.owner.play(self, "move")

    def reveal(self, spot: Spot) -> None:
        """The first and last stops bring the labels beyond them into sight too."""
        body, stops, top, bottom = self.layout.body, self.stops(), spot.box.y, spot.box.bottom
        if spot.line == stops[0].line:
            top = max(self.layout.spots[0].box.y, bottom - body.height)
        elif spot.line == stops[-1].line:
            bottom = min(self.layout.spots[-1].box.bottom, top + body.height)
        self.scroll_by(min(top - body.y, 0) or max(bottom - body.bottom, 0))

    def scroll_by(self, distance: float) -> None:
        if distance:
            self._scroll += distance
            self.arrange()

    def scroll_list(self, spot: Spot, first: int) -> None:
        assert isinstance(spot.widget, menus.Listing)
        self.owner.edits.firsts[spot.widget.key] = max(min(first, spot.widget.count - spot.rows), 0)

    def mark(self, spot: Spot, index: int, player: int) -> None:
        listing = spot.widget
        assert isinstance(listing, menus.Listing)
        index = max(min(index, listing.count - 1), 0)
        self.scroll_list(spot, min(max(listing.first, index - spot.rows + 1), index))
        if index != self.index(listing):
            self.refusal = ""
            self.owner.change(self, listing, index, player, sends=False)
            self.owner.play(self, "move")

    def activate(self, spot: Spot, player: int, by_pad: bool = False) -> None:
        widget, self.refusal = spot.widget, ""
        self.owner.play(self, "accept" if widget.enabled else "refuse")
        match widget:
            case _ if not widget.enabled:
                pass
            case menus.Button() if widget.key == BACK:
                self._turn_to(self.path.pop())
            case menus.Button() if widget.key.startswith(BOARD):
                name = widget.key.removeprefix(BOARD)
                self.work_board(name if len(name) > 1 else widget.label, player)
            case menus.Button():
                self.owner.press(self, widget, player)
            case menus.Submenu():
                self.path.append(widget.key)
                self._turn_to("")
            case menus.Toggle():
                self.owner.change(self, widget, not self.value(widget), player)
            case menus.Choice():
                self.turn(widget, 1, player)
            case menus.Listing() if widget.count:
                self.owner.change(self, widget, self.index(widget), player)
            case menus.Field():
                self.begin_draft(widget, by_pad)

    def turn(self, choice: menus.Choice, step: int, player: int) -> None:
        self.owner.change(self, choice, (self.index(choice) + step) % len(choice.options), player)

    def cancel(self, player: int) -> None:
        if self.cancels:
            self.owner.play(self, "cancel")
        if self.draft:
            self._end_draft()
        elif self.path:
            self._turn_to(self.path.pop())
        elif self.data.cancel:
            self.owner.press(self, None, player)

    def begin_draft(self, field: menus.Field, on_board: bool = False) -> Draft:
        text = str(self.value(field))
        self.draft = Draft(field.key, text, len(text), field.length_max, on_board, not text)
        if on_board:
            self._turn_to(BOARD + "q")
        return self.draft

    def work_board(self, command: str, player: int) -> None:
        draft = self.draft
        assert draft
        if command == "enter":
            self.commit(player, always=True)
        elif command == "shift":
            draft.shifted = not draft.shifted
        elif command == "space" or len(command) == 1:
            draft.insert(" " if command == "space" else command)
            draft.shifted = False
        else:
            draft.edit(command)

    def commit(self, player: int, always: bool = False) -> None:
        draft = self._end_draft()
        field = self._usable[draft.key]
        assert isinstance(field, menus.Field)
        if always or draft.text != self.value(field):
            self.owner.change(self, field, draft.text, player)

    def _end_draft(self) -> Draft:
        draft, self.draft = self.draft, None
        assert draft
        if draft.on_board:
            self._turn_to(draft.key)
        return draft

    def _turn_to(self, focus: str) -> None:
        """After the page has changed."""
        self.focus, self.refusal, self._scroll, self._line = focus, "", 0, 0
        self.arrange()
        if spot := self.focused:
            self.reveal(spot)
