"""Choosing from the menus by label, with no viewer: a pure function of the world."""

from collections.abc import Callable, Iterator, Sequence

from msgspec.structs import replace

from tickwork.kernel.errors import WorldError
from tickwork.messages import menus
from tickwork.messages.errors import suggest
from tickwork.messages.menus import AnyWidget, Edit, Edits, Effect, Menu, Value

# One pass of whatever declares the menus.
Declare = Callable[[Edits], Sequence[Menu]]


class NotOnShow(WorldError):
    """No menu that the player can work has that item."""


class Disabled(WorldError):
    """The item is there, and cannot be chosen now."""


def reachable(declared: Sequence[Menu], player: int) -> list[Menu]:
    """The menus that `player` can work, from the front. One that takes the keys hides the rest."""
    own = [menu for menu in reversed(declared) if menu.player in (None, player)]
    own = [menu for menu in own if not menu.frozen]
    return [menu for menu in own if not menu.hud][:1] or own


def choose(
    declare: Declare,
    label: str | int,
    value: Value | None = None,
    player: int = 0,
    kept: dict[str, Edit] | None = None,
) -> Effect:
    """What choosing an item does, submenus and all. A number counts the enabled buttons from 0.

    `value` is for a widget that has one: an option or a list's item goes by its words. If no
    order takes it, it is the viewer's, and joins `kept`.
    """
    edits = Edits(dict(kept or {}), whole_lists=True)
    shown = reachable(declare(edits), player)
    menu, widget, value = _find(shown, label, value)
    if not _is_enabled(menu, widget):
        raise Disabled(f"{widget.label!r} is disabled")
    if isinstance(widget, menus.Submenu):
        raise WorldError(f"{widget.label!r} is a submenu. Choose one of its items directly.")
    if isinstance(widget, menus.Toggle) and value is None:
        value = not edits.value(widget.key, widget.value)
    edits.values[widget.key] = Edit(chosen := _new_value(widget, value))
    again = [each for menu in declare(edits) for each in menu.widgets if each.key == widget.key]
    changed = again[0] if again and not isinstance(widget, menus.Button) else widget
    if kept is not None and not changed.effect and isinstance(widget, menus.Valued):
        kept[widget.key] = Edit(chosen, widget.value)
    effect = changed.effect or Effect()
    return replace(effect, orders=[replace(order, player=player) for order in effect.orders])


def enabled_items(declared: Sequence[Menu], player: int) -> list[AnyWidget]:
    """All that `player` could choose now, in the order that `choose` counts them."""
    return [item for menu, item in _items(reachable(declared, player)) if _is_enabled(menu, item)]


def still_held(kept: dict[str, Edit], declared: Sequence[Menu]) -> dict[str, Edit]:
    """The viewer's values last while their menu is open, and until the game passes others."""
    given = {widget.key: getattr(widget, "value", None) for _, widget in _items(declared)}
    return {key: edit for key, edit in kept.items() if given.get(key) == edit.over}


def _items(shown: Sequence[Menu]) -> Iterator[tuple[Menu, AnyWidget]]:
    for menu in shown:
        yield from ((menu, each) for each in menu.widgets if not isinstance(each, menus.Label))


def _find(
    shown: Sequence[Menu], label: str | int, value: Value | None
) -> tuple[Menu, AnyWidget, Value | None]:
    items = list(_items(shown))
    if isinstance(label, int):
        buttons = [(m, w) for m, w in items if isinstance(w, menus.Button) and _is_enabled(m, w)]
        if not -len(buttons) <= label < len(buttons):
            raise NotOnShow(f"there is no button {label}: {len(buttons)} can be chosen")
        return *buttons[label], value
    named = [(menu, widget) for menu, widget in items if widget.label == label]
    if named:
        return *max(named, key=lambda pair: _is_enabled(*pair)), value
    names = [widget.label for _, widget in items]
    for menu, widget in items:
        if isinstance(widget, menus.Listing):
            if label in widget.items:
                return menu, widget, label
            names += widget.items[:100]
    remedy = suggest(str(label), names) if names else "No menu is on show."
    raise NotOnShow(f"there is no menu item {label!r}. {remedy}")


def _is_enabled(menu: Menu, widget: AnyWidget) -> bool:
    """Also the submenus that lead to it, which come before it."""
    page, enabled = widget.page, widget.enabled
    for each in reversed(menu.widgets):
        if each.key == page:
            page, enabled = each.page, enabled and each.enabled
    return enabled


def _new_value(widget: AnyWidget, value: Value | None) -> Value:
    match widget, value:
        case menus.Button(), None:
            return True
        case menus.Toggle(), bool():
            return bool(value)
        case menus.Slider(), int() | float() if widget.low <= value <= widget.high:
            return on_a_step(widget, value)
        case menus.Field(), str() if len(value) <= widget.length_max:
            return value
        case menus.Choice(options=names) | menus.Listing(items=names), _ if value is not None:
            if str(value) in names:
                return names.index(str(value))
            raise NotOnShow(
                f"{widget.label!r} has no {value!r}. {suggest(str(value), names[:100])}"
            )
    kind = "list" if isinstance(widget, menus.Listing) else type(widget).__name__.lower()
    raise WorldError(f"the {kind} {widget.label!r} cannot be given the value {value!r:.80}")


def on_a_step(slider: menus.Slider, value: float) -> float:
    """The nearest value that the slider can have. 0.1 three times over is 0.3."""
    stepped = slider.low + round((value - slider.low) / slider.step) * slider.step
    stepped = round(stepped, 12) if slider.step > 1e-9 else stepped
    nearer_the_end = slider.high - value < abs(stepped - value)
    return slider.high if nearer_the_end else min(max(stepped, slider.low), slider.high)
