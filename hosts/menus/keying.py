"""What keys, typing and pads do to a menu."""

from tickwork.hosts.menus.choosing import on_a_step
from tickwork.hosts.menus.drafts import PAD_COMMANDS
from tickwork.hosts.menus.layout import Spot
from tickwork.hosts.menus.opened import Opened
from tickwork.messages import menus
from tickwork.messages.menus import KEY_MEANINGS, PAD_MEANINGS, Stroke

_WALKING = ("w", "a", "s", "d")
_EDITING = ("backspace", "delete", "left", "right", "home", "end")
_STEPS = {"up": -1, "left": -1, "page_up": -1, "first": -1}
# A held key crosses a slider in about this many repeats, however fine its steps are.
_REPEATS_ACROSS = 40


def strike(shown: Opened, stroke: Stroke) -> None:
    if stroke.what == "text":
        _type(shown, stroke)
        return
    shown.skips_text = False
    if _edits_text(shown, stroke):
        return
    meaning = (PAD_MEANINGS if stroke.what == "pad" else KEY_MEANINGS).get(stroke.name)
    shown.skips_text = meaning is not None
    if meaning in ("accept", "cancel"):
        if not stroke.repeat and (stroke.name == "escape" or shown.is_meant(stroke)):
            _decide(shown, meaning, stroke)
    elif meaning:
        shown.walked = stroke.what == "key" and stroke.name in _WALKING
        _steer(shown, meaning, stroke)


def _draft_on_focus(shown: Opened) -> None:
    widget = getattr(shown.focused, "widget", None)
    if not shown.draft and isinstance(widget, menus.Field) and widget.enabled:
        shown.begin_draft(widget)


def _type(shown: Opened, stroke: Stroke) -> None:
    skipped, shown.skips_text = shown.skips_text, False
    if not skipped:
        _draft_on_focus(shown)
        if shown.draft:
            shown.refusal = ""
            shown.draft.insert(stroke.name)


def _edits_text(shown: Opened, stroke: Stroke) -> bool:
    """Whether the stroke is for a field: it edits there, or the text that follows it will."""
    name, draft = stroke.name, shown.draft
    if stroke.what == "pad":
        if not (draft and draft.on_board and name in PAD_COMMANDS):
            return False
        shown.work_board(PAD_COMMANDS[name], stroke.player)
        return True
    if not shown.types:
        return False
    in_a_row = getattr(getattr(shown.focused, "widget", None), "row", 0)
    if name in _EDITING and (draft or name in ("backspace", "delete") or not in_a_row):
        _draft_on_focus(shown)
        if shown.draft:
            shown.draft.edit(name, stroke.control)
        return True
    return bool(draft) if name == "space" else name in _WALKING and bool(draft or not shown.walked)


def _decide(shown: Opened, meaning: str, stroke: Stroke) -> None:
    draft, by_pad = shown.draft, stroke.what == "pad"
    if meaning == "cancel":
        shown.cancel(stroke.player)
    elif draft and not (draft.on_board and by_pad):
        shown.owner.play(shown, "accept")
        shown.commit(stroke.player, always=True)
    elif spot := shown.focused:
        shown.activate(spot, stroke.player, by_pad)


def _steer(shown: Opened, meaning: str, stroke: Stroke) -> None:
    spot = shown.focused
    step = -1 if meaning == "next" and stroke.shift else _STEPS.get(meaning, 1)
    if spot and spot.widget.enabled and _adjusts(shown, spot, meaning, step, stroke):
        return
    if meaning in ("up", "down") and _scrolls_past(shown, spot, step):
        shown.scroll_by(step * shown.layout.metrics.line)
    elif spot and (goal := _neighbour(shown, spot, meaning, step, wraps=not stroke.repeat)):
        shown.move_focus(goal, stroke.player)
        if goal := shown.focused:
            shown.reveal(goal)


def _scrolls_past(shown: Opened, spot: Spot | None, step: int) -> bool:
    """Whether there is more to read beyond the last stop in that direction."""
    layout, stops = shown.layout, shown.stops()
    more = layout.scroll > 0 if step < 0 else layout.scroll < layout.scroll_max
    return more and (spot is None or spot.line == stops[0 if step < 0 else -1].line)


def _adjusts(shown: Opened, spot: Spot, meaning: str, step: int, stroke: Stroke) -> bool:
    """Whether the widget takes the stroke for itself."""
    widget, player, sideways = spot.widget, stroke.player, meaning in ("left", "right")
    before = shown.value(widget) if isinstance(widget, menus.Valued) else None
    match widget:
        case menus.Listing() if meaning != "next" and not (sideways and widget.row):
            index = shown.index(widget)
            reach = {"up": 1, "down": 1, "first": widget.count, "last": widget.count}
            shown.mark(spot, index + step * reach.get(meaning, spot.rows), player)
            # A held key stops at the end, and the next press leaves.
            return shown.index(widget) != index or stroke.repeat or reach.get(meaning) != 1
        case menus.Choice() if sideways:
            shown.turn(widget, step, player)
        case menus.Toggle() if sideways and not widget.row:
            if not stroke.repeat:
                shown.owner.change(shown, widget, not before, player)
        case menus.Slider() if sideways:
            steps = (widget.high - widget.low) / widget.step
            stride = max(steps // _REPEATS_ACROSS, 1) if stroke.repeat else 1
            value = on_a_step(widget, float(shown.value(widget)) + step * stride * widget.step)
            if value != before:
                shown.owner.change(shown, widget, value, player)
        case _:
            return False
    if shown.value(widget) != before:
        shown.owner.play(shown, "move")
    return True


def _neighbour(shown: Opened, spot: Spot, meaning: str, step: int, wraps: bool) -> Spot | None:
    stops = shown.stops()
    if meaning in ("first", "last", "page_up", "page_down"):
        reach = shown.layout.body.height if meaning.startswith("page") else 1e9
        return min(stops, key=lambda each: abs(each.box.y - spot.box.y - step * reach))
    if meaning in ("up", "down"):
        lines = sorted({each.line for each in stops})
        at = lines.index(spot.line) + step
        if not (wraps or 0 <= at < len(lines)):
            return None
        row = [each for each in stops if each.line == lines[at % len(lines)]]
        return min(row, key=lambda each: abs(each.box.center[0] - spot.box.center[0]) // 2)
    row = stops if meaning == "next" else [each for each in stops if each.line == spot.line]
    at = row.index(spot) + step
    return row[at % len(row)] if wraps or 0 <= at < len(row) else None
