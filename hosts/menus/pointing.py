"""What the mouse and fingers do to a menu."""

import math

from tickwork.hosts.menus.choosing import on_a_step
from tickwork.hosts.menus.layout import Point, Spot, track_of
from tickwork.hosts.menus.opened import REACTION_NS, Opened
from tickwork.messages import menus
from tickwork.messages.menus import Stroke

_DOUBLE_CLICK_NS = 400 * 10**6
_ROWS_A_NOTCH = 3
# Parts that are dragged.
_TRACK, _BAR = "track", "bar"


def point(shown: Opened, stroke: Stroke) -> None:
    spot = _under(shown, stroke.place)
    if stroke.what == "wheel":
        _wheel(shown, spot, stroke.turn)
    elif stroke.what == "press":
        _press(shown, spot, stroke)
    elif stroke.what == "release":
        _release(shown, spot, stroke)
    elif shown.held:
        _drag(shown, stroke)
    # A menu that opens under a resting mouse keeps its first focus, and so does a field in use.
    elif shown.on_board or not shown.draft:
        if spot and (shown.data.hud or stroke.at_ns >= shown.opened_ns + REACTION_NS):
            _hover(shown, spot, stroke)
        elif not spot:
            leave(shown)


def leave(shown: Opened) -> None:
    shown.held = None
    if shown.data.hud and not shown.draft:
        shown.focus = shown.refusal = ""


def _under(shown: Opened, place: Point) -> Spot | None:
    inside = shown.layout.body.has(place)
    return next((spot for spot in shown.stops() if inside and spot.box.has(place)), None)


def _part(shown: Opened, spot: Spot, place: Point) -> object:
    """What the pointer is on, within a widget. In a list it is an item's index."""
    widget, control, m = spot.widget, spot.control, shown.layout.metrics
    match widget:
        case menus.Slider() if control.x - m.inner <= place[0] < track_of(spot, m).right + m.inner:
            return _TRACK
        case menus.Choice():
            return -1 if control.x - m.inner <= place[0] < control.x + control.width / 3 else 1
        case menus.Listing() if control.has(place):
            if widget.count > spot.rows and place[0] >= control.right - m.size:
                return _BAR
            index = widget.first + int((place[1] - control.y) // m.list_line)
            return index if index < widget.count else None
    return None


def _hover(shown: Opened, spot: Spot, stroke: Stroke) -> None:
    shown.walked = False
    shown.move_focus(spot, stroke.player)
    part = _part(shown, spot, stroke.place)
    # With no order, the mark is the viewer's choice, and must outlast the way to a button.
    chooses = stroke.what == "press" or spot.widget.effect is not None
    is_item = isinstance(spot.widget, menus.Listing) and spot.widget.enabled
    if is_item and chooses and isinstance(part, int):
        shown.mark(spot, part, stroke.player)


def _press(shown: Opened, spot: Spot | None, stroke: Stroke) -> None:
    shown.held, layout = None, shown.layout
    if not shown.is_meant(stroke):
        return
    if spot is None:
        beside = layout.body._replace(x=layout.body.right, width=layout.metrics.pad)
        if layout.scroll_max and beside.has(stroke.place):
            shown.held = "", _BAR
        elif shown.draft and not shown.draft.on_board:
            shown.commit(stroke.player)
    else:
        _hover(shown, spot, stroke)
        shown.held = spot.widget.key, _part(shown, spot, stroke.place)
        if isinstance(spot.widget, menus.Field) and spot.widget.enabled:
            m, was_open = layout.metrics, shown.draft is not None
            draft, inside = (
                shown.draft or shown.begin_draft(spot.widget),
                spot.control.inset(m.gap * 2, 0),
            )
            shift = draft.shift_in(inside.width, m.width) if was_open else 0
            if spot.control.has(stroke.place):
                draft.put_caret(stroke.place[0] - inside.x + shift, m.width)
    _drag(shown, stroke)


def _drag(shown: Opened, stroke: Stroke) -> None:
    layout, spot, (x, y) = shown.layout, shown.focused, stroke.place
    if shown.held == ("", _BAR):
        whole = layout.body.height + layout.scroll_max
        middle = (y - layout.body.y) / layout.body.height * whole
        shown.scroll_by(round(middle - layout.body.height / 2 - layout.scroll))
    elif spot and spot.widget.enabled:
        widget = spot.widget
        if isinstance(widget, menus.Slider) and shown.held == (widget.key, _TRACK):
            track = track_of(spot, layout.metrics)
            share = min(max((x - track.x) / track.width, 0), 1)
            value = on_a_step(widget, widget.low + share * (widget.high - widget.low))
            if value != shown.value(widget):
                shown.owner.change(shown, widget, value, stroke.player)
                shown.owner.play(shown, "move")
        elif isinstance(widget, menus.Listing) and shown.held == (widget.key, _BAR):
            rail = spot.control.inset(0, layout.metrics.list_line / 2)
            shown.scroll_list(spot, round((y - rail.y) / rail.height * (widget.count - spot.rows)))


def _release(shown: Opened, spot: Spot | None, stroke: Stroke) -> None:
    held, shown.held = shown.held, None
    if spot is None or held != (spot.widget.key, part := _part(shown, spot, stroke.place)):
        return
    widget, (last_ns, last_place) = spot.widget, shown.last_click
    nearby = math.dist(last_place, stroke.place) < shown.layout.metrics.gap * 2
    # By place, since the second click of a pair may find another widget than the first did.
    is_second = nearby and stroke.at_ns - last_ns < _DOUBLE_CLICK_NS
    repeats = isinstance(widget, menus.Button) and widget.repeats
    counts_twice = repeats or isinstance(widget, menus.Toggle | menus.Choice)
    if is_second or isinstance(widget, menus.Slider | menus.Field):
        return
    if isinstance(widget, menus.Listing) and not isinstance(part, int):
        return
    shown.last_click = (0 if counts_twice else stroke.at_ns), stroke.place
    if isinstance(widget, menus.Choice) and widget.enabled and part == -1:
        shown.owner.play(shown, "accept")
        shown.turn(widget, -1, stroke.player)
    else:
        shown.activate(spot, stroke.player)


def _wheel(shown: Opened, spot: Spot | None, turn: float) -> None:
    listing = spot.widget if spot else None
    if spot and isinstance(listing, menus.Listing) and listing.count > spot.rows:
        rows = math.copysign(max(abs(turn) * min(_ROWS_A_NOTCH, spot.rows), 1), turn)
        shown.scroll_list(spot, listing.first - round(rows))
    else:
        shown.scroll_by(-round(turn * 2 * shown.layout.metrics.line))
