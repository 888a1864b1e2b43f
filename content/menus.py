"""Filling menus with widgets, for Python and Lua alike. It only declares, and reads back values."""

import builtins
import re
from abc import ABC, abstractmethod
from collections.abc import Callable, Collection, Sequence
from enum import Enum
from numbers import Integral
from typing import Any, Generic, Self, TypeVar, overload

from tickwork.messages import menus
from tickwork.messages.errors import WorldError, suggest
from tickwork.messages.menus import AnyWidget, Edits, Effect, Keys, RunAction
from tickwork.messages.orders import Call
from tickwork.messages.window import TEXT_LENGTH_MAX

Item = TypeVar("Item")
# However a language spells a typed order.
Order = TypeVar("Order")


def words(text: object) -> str:
    shown = text.name.replace("_", " ").capitalize() if isinstance(text, Enum) else str(text)
    if len(shown) > TEXT_LENGTH_MAX:
        raise WorldError(f"a menu's text may have {TEXT_LENGTH_MAX} characters, not {len(shown)}")
    # UTF-8 cannot carry a lone surrogate.
    return shown if shown.isascii() else shown.encode(errors="replace").decode()


class Pass(ABC, Generic[Order]):
    """The menus of one drawing, which go into `declared`."""

    # For errors.
    AN_ORDER = "an order"

    def __init__(
        self,
        players: int,
        controls: Collection[str],
        edits: Edits | None,
        declared: list[menus.Menu],
    ) -> None:
        self._players, self._controls, self.declared = players, controls, declared
        self.edits, self.keys = edits or Edits(), Keys()

    @abstractmethod
    def call_for(self, order: Order) -> Call: ...

    def open(
        self,
        title: object,
        name: str,
        cancel: Order | RunAction | Sequence[Order | RunAction] | None,
        keep: str | Sequence[str] | None,
        **fields: Any,
    ) -> menus.Menu:
        player = fields["player"]
        if len(self.declared) == menus.MENUS_MAX:
            raise WorldError(f"a screen takes {menus.MENUS_MAX} menus")
        if player is not None and player not in range(self._players):
            raise WorldError(f"players run from 0 to {self._players - 1}, not {player!r}")
        if keep is None:
            keep = ["pause"] * ("pause" in self._controls)
        kept = [keep] if isinstance(keep, str) else list(keep)
        for control in (each for each in kept if each not in self._controls):
            remedy = suggest(control, self._controls)
            raise WorldError(f"{control!r} is no control of this game. {remedy}")
        deeds: Any = cancel if isinstance(cancel, list | tuple) else [cancel] * (cancel is not None)
        key = self.keys.take(f"{player}", name or words(title))
        effect = self.effect_of(deeds)
        data = menus.Menu(key=key, title=words(title), cancel=effect, keep=kept, **fields)
        self.declared.append(data)
        return data

    def effect_of(self, deeds: Sequence[Any], slot: str = "", **room: str) -> Effect | None:
        actions: list[Any] = [deed for deed in deeds if isinstance(deed, str)]
        for action in (each for each in actions if each not in menus.HOST_ACTIONS):
            remedy = suggest(action, menus.HOST_ACTIONS)
            raise WorldError(
                f"{action!r} is neither {self.AN_ORDER} nor an action on the run. {remedy}"
            )
        if len(actions) > 1:
            raise WorldError(f"a button can do one thing to the run, not {' and '.join(actions)}")
        if slot and not re.match(menus.SLOT_PATTERN, slot):
            raise WorldError(
                f"a slot's name has up to 64 letters, digits, - and _, not {slot!r:.80}"
            )
        orders = [self.call_for(deed) for deed in deeds if not isinstance(deed, str)]
        if len(orders) > menus.EFFECT_ORDERS_MAX:
            raise WorldError(
                f"a button gives up to {menus.EFFECT_ORDERS_MAX} orders, not {len(orders)}"
            )
        return Effect(orders, actions[0] if actions else None, slot, **room) if deeds else None


class Builder(Generic[Order]):
    """One page of a menu, or a row of it."""

    def __init__(self, data: menus.Menu, within: Pass[Order], page: str = "", row: int = 0) -> None:
        self._data, self._pass, self._page, self._row = data, within, page, row
        self._edits, self._keys = within.edits, within.keys

    def label(self, text: object, *, faint: bool = False) -> None:
        """Words that wrap, and take no focus."""
        self._add(menus.Label(**self._common(text), faint=bool(faint)))

    def button(
        self,
        label: object,
        *does: Order | RunAction,
        description: str = "",
        enabled: bool = True,
        image: str = "",
        repeats: bool = False,
        slot: str = "",
        code: str = "",
        name: str = "",
    ) -> bool:
        """It gives orders, acts on the run, or both. True in the one pass after it is pressed.

        `slot` names a save, `code` the room to join, and `name` the player who goes online.
        """
        common = self._common(label, description, enabled)
        effect = self._pass.effect_of(does, str(slot), code=words(code), name=words(name))
        self._add(menus.Button(**common, effect=effect, image=words(image), repeats=bool(repeats)))
        return bool(self._edits.value(common["key"], False))

    def card(
        self,
        label: object,
        *does: Order | RunAction,
        description: str = "",
        enabled: bool = True,
        image: str = "",
    ) -> bool:
        """A tall button that shows its image and description. Cards go well in a `row`."""
        common = self._common(label, description, enabled)
        effect = self._pass.effect_of(does)
        self._add(menus.Button(**common, effect=effect, image=words(image), card=True))
        return bool(self._edits.value(common["key"], False))

    def toggle(
        self,
        label: object,
        value: bool,
        *,
        order: Callable[[bool], Order] | None = None,
        description: str = "",
        enabled: bool = True,
    ) -> bool:
        """An item that is on or off, and gives its order when it is changed."""
        common = self._common(label, description, enabled)
        own = bool(self._edits.value(common["key"], bool(value)))
        self._add(menus.Toggle(**common, value=bool(value), effect=self._effect(order, own)))
        return own

    def choice(
        self,
        label: object,
        value: Item,
        options: Sequence[Item],
        *,
        order: Callable[[Item], Order] | None = None,
        show: Callable[[Item], object] | None = None,
        description: str = "",
        enabled: bool = True,
    ) -> Item:
        """One of a few, with left and right. `show` puts an option into words."""
        common, options = self._common(label, description, enabled), [*options]
        if not 0 < len(options) <= menus.OPTIONS_MAX:
            raise WorldError(f"a choice has 1 to {menus.OPTIONS_MAX} options, not {len(options)}")
        index = options.index(value) if value in options else 0
        own = options[self._edits.marked(common["key"], len(options), index)]
        names = [words(show(option) if show else option) for option in options]
        self._add(
            menus.Choice(**common, options=names, value=index, effect=self._effect(order, own))
        )
        return own if common["key"] in self._edits.values else value

    @overload
    def slider(
        self,
        label: object,
        value: int,
        low: int,
        high: int,
        step: int | None = None,
        *,
        order: Callable[[int], Order] | None = None,
        show: Callable[[int], object] | None = None,
        description: str = "",
        enabled: bool = True,
    ) -> int: ...
    @overload
    def slider(
        self,
        label: object,
        value: float,
        low: float = 0.0,
        high: float = 1.0,
        step: float | None = None,
        *,
        order: Callable[[float], Order] | None = None,
        show: Callable[[float], object] | None = None,
        description: str = "",
        enabled: bool = True,
    ) -> float: ...
    def slider(
        self,
        label: object,
        value: float,
        low: float = 0.0,
        high: float = 1.0,
        step: float | None = None,
        *,
        order: Callable[[Any], Order] | None = None,
        show: Callable[[Any], object] | None = None,
        description: str = "",
        enabled: bool = True,
    ) -> float:
        """Whole numbers if all those given are, in steps of 1. Otherwise in twenty steps."""
        common = self._common(label, description, enabled)
        whole = all(isinstance(each, Integral) for each in (value, low, high, step or 1))
        try:
            step = (1 if whole else (high - low) / 20) if step is None else step
            start, low, high, step = map(float, (value, low, high, step))
            slider = menus.Slider(**common, value=start, low=low, high=high, step=step)
        except (TypeError, ValueError) as error:
            raise WorldError(f"{common['label']}: {error}") from None
        own = float(self._edits.value(slider.key, slider.value))
        own = round(own) if whole else own
        plain = f"{own:.0%}" if (low, high, whole) == (0, 1, False) else f"{own:.10g}"
        slider.shown, slider.effect = words(show(own) if show else plain), self._effect(order, own)
        self._add(slider)
        return own

    def field(
        self,
        label: object,
        value: str = "",
        *,
        order: Callable[[str], Order] | None = None,
        length_max: int = menus.FIELD_LENGTH,
        placeholder: str = "",
        description: str = "",
        enabled: bool = True,
    ) -> str:
        """One line of text. It changes at Enter or when the focus leaves, not at each letter."""
        if length_max not in range(1, TEXT_LENGTH_MAX + 1):
            raise WorldError(f"length_max is from 1 to {TEXT_LENGTH_MAX}, not {length_max!r}")
        common, text = self._common(label, description, enabled), words(value)
        own = str(self._edits.value(common["key"], text))
        rest: dict[str, Any] = {"length_max": int(length_max), "placeholder": words(placeholder)}
        self._add(menus.Field(**common, **rest, value=text, effect=self._effect(order, own)))
        return own

    def list(
        self,
        label: object,
        items: Sequence[Item],
        *,
        order: Callable[[Item], Order] | None = None,
        show: Callable[[Item], object] | None = None,
        rows: int = 6,
        description: str = "",
        enabled: bool = True,
    ) -> Item | None:
        """A scrolling list, which sends `order(item)` for one chosen. Returns the one marked."""
        if rows not in range(1, menus.LIST_ROWS_MAX + 1):
            raise WorldError(f"a list shows 1 to {menus.LIST_ROWS_MAX} rows, not {rows!r}")
        items = items if isinstance(items, Sequence) else builtins.list(items)
        common, count = self._common(label, description, enabled), len(items)
        window = self._edits.window(common["key"], count, int(rows))
        names = [words(show(items[n]) if show else items[n]) for n in window]
        listing = menus.Listing(
            **common, count=count, items=names, first=window.start, rows=int(rows)
        )
        self._add(listing)
        if not count:
            return None
        own = items[self._edits.marked(listing.key, count)]
        listing.effect = self._effect(order, own)
        return own

    def row(self) -> Self:
        """What is put in it stands side by side. Several rows make a grid."""
        number = int(self._keys.take(self._data.key, "\0").rpartition("\x1e")[2])
        return type(self)(self._data, self._pass, self._page, number)

    def submenu(self, label: object, *, description: str = "", enabled: bool = True) -> Self:
        """A button that leads to a page of its own, which the world knows nothing of."""
        opener = menus.Submenu(**self._common(label, description, enabled))
        self._add(opener)
        return type(self)(self._data, self._pass, opener.key)

    def _common(self, label: object, description: str = "", enabled: bool = True) -> dict[str, Any]:
        name = words(label)
        return {
            "key": self._keys.take(self._page or self._data.key, name),
            "label": name,
            "description": words(description),
            "enabled": bool(enabled),
            "page": self._page,
            "row": self._row,
        }

    def _effect(self, order: Callable[[Item], Order] | None, value: Item) -> Effect | None:
        if order is None:
            return None
        if not callable(order):
            raise WorldError(
                f"order= takes a class or a function, to be given the new value, not {order!r:.80}"
            )
        return Effect([self._pass.call_for(order(value))])

    def _add(self, widget: AnyWidget) -> None:
        if len(self._data.widgets) == menus.WIDGETS_MAX:
            raise WorldError(f"a menu takes {menus.WIDGETS_MAX} widgets. Use menu.list for more.")
        self._data.widgets.append(widget)
