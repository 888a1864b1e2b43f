"""What one pass of `render()` declares beside its shapes: menus, and changes to the settings."""

from typing import Any

from msgspec import to_builtins

from tickwork.content.menus import Builder, Pass, words
from tickwork.messages import menus
from tickwork.messages.documents import convert
from tickwork.messages.drawing import AnyShape
from tickwork.messages.errors import ContentError, WorldError
from tickwork.messages.game import GameInfo
from tickwork.messages.orders import Call, Fields
from tickwork.messages.protocol import Drawing, DrawRequest
from tickwork.services.script.declared import Answering, Declared

_PLACING = ("player", "hud", "frozen", "at", "anchor", "width", "theme")


class Viewing(Pass[Fields], Answering):
    """An order is {"order": name, "fields": ...}. Lua knows pages and widgets by their index."""

    def __init__(self, game: GameInfo, declared: Declared, request: DrawRequest) -> None:
        super().__init__(game.players, game.controls, request.edits, [])
        self._types, self._request = declared, request
        self._pages: list[tuple[Builder[Fields], menus.Menu]] = []
        self._widgets: list[Any] = []
        self._assigned: Fields = {}
        self._front_from: int | None = None
        self._wanted: Drawing | None = None

    def drawing(self, shapes: list[AnyShape]) -> Drawing:
        if self._wanted:
            return self._wanted
        at = len(shapes) if self._front_from is None else self._front_from
        return Drawing(shapes[:at], self.declared, front=shapes[at:], settings=self._assigned)

    def call_for(self, order: Fields) -> Call:
        name = order["order"]
        return Call(name, self._types.conform("order", name, order.get("fields", {})))

    def want(self, wanted: Fields, fingers: list[Any], orders: list[Fields]) -> None:
        """What the autopilot gave, which takes the place of all that is drawn."""
        wanted = (wanted or {}) | ({"touches": dict(enumerate(fingers))} if fingers else {})
        self._wanted = Drawing(wanted=wanted, calls=[self.call_for(order) for order in orders])

    def over_menus(self, shape_count: int) -> None:
        self._front_from = shape_count if self._front_from is None else self._front_from

    def player(self) -> int:
        return self._request.player

    def net(self) -> Any:
        return to_builtins(self._request.net)

    def setting(self, name: str) -> Any:
        return self._request.settings[name]

    def assign(self, name: str, value: Any = None) -> None:
        self._assigned[name] = self._types.conform("setting", name, value)

    def menu(self, title: str, given: Fields) -> int:
        placing = {name: given[name] for name in _PLACING if given.get(name, []) != []}
        try:
            checked = convert({"key": "", **placing}, menus.Menu, "ui:menu")
        except ContentError as error:
            raise WorldError(str(error)) from None
        fields = {name: getattr(checked, name) for name in _PLACING}
        cancel, keep = given.get("cancel"), given.get("keep")
        data = self.open(title, given.get("name", ""), cancel, keep, **fields)
        return self._page(Builder(data, self), data)

    def part(self, page: int, kind: str, arguments: list[Any], options: Fields) -> int:
        """A row or a submenu."""
        builder, data = self._pages[page]
        return self._page(getattr(builder, kind)(*arguments, **options or {}), data)

    def widget(self, page: int, kind: str, arguments: list[Any], options: Fields) -> Fields:
        """Options and items stay in Lua, and are their indices here."""
        (builder, data), options = self._pages[page], options or {}
        if kind == "choice":
            names = arguments[2]
            arguments[2], options["show"] = range(len(names)), names.__getitem__
        elif kind == "list":
            arguments[1] = range(arguments[1])
        own = getattr(builder, kind)(*arguments, **options)
        self._widgets.append(widget := data.widgets[-1])
        made = {"own": own, "index": len(self._widgets) - 1}
        if isinstance(widget, menus.Listing):
            made |= {"first": widget.first, "in_sight": len(widget.items)}
        return made

    def amend(self, index: int, made: Fields) -> None:
        """With what the script's `show` and `order` made of the viewer's value."""
        widget = self._widgets[index]
        if "shown" in made:
            widget.shown = words(made["shown"])
        if "items" in made:
            widget.items = [words(item) for item in made["items"]]
        if "order" in made:
            widget.effect = self.effect_of([made["order"]])

    def _page(self, builder: Builder[Fields], data: menus.Menu) -> int:
        self._pages.append((builder, data))
        return len(self._pages) - 1
