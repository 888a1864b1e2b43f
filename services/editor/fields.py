"""A widget for each kind of field."""

import json
from collections.abc import Callable, Iterator, Mapping
from typing import Any, NamedTuple

import msgspec
from imgui_bundle import imgui

from tickwork.content.worlds.rules import FieldRules
from tickwork.messages.drawing import pack_color
from tickwork.messages.editing import Target
from tickwork.messages.orders import Fields, Ref
from tickwork.services.editor import widgets
from tickwork.services.editor.bench import Bench
from tickwork.services.editor.entity_list import shown_lines
from tickwork.services.editor.listing import Entities, Records, entity_label
from tickwork.services.editor.numbers import Scrubber, number_text, parse_either, parse_number
from tickwork.services.editor.schemas import rules_for

# Longer values are summed up, and not offered for editing.
_ITEMS_MAX, _TEXT_MAX = 64, 4096
_ABREAST_MAX = 4
_BLANKS = {"float": 0.0, "int": 0, "bool": False, "color": 0xFFFFFFFF, "entity": None}


class Owner(NamedTuple):
    """Whose fields they are: a component of `target`, or with 0 for that, a state."""

    target: Target
    name: str
    can_change: bool = True


class Form:
    """Each widget returns the value that it was given, or else the user's new one."""

    def __init__(self) -> None:
        self._scrubber = Scrubber()
        # What has been typed, by the id of its box.
        self._drafts: dict[int, str] = {}
        self._search, self._entities = "", Entities()
        self._bench: Bench
        self._of_level = self._is_guessed = False

    def changes(
        self, bench: Bench, values: Fields, known: Mapping[str, FieldRules], owner: Owner
    ) -> Iterator[tuple[str, Any]]:
        """Draws a row for each of `values`, and yields those that the user has just changed."""
        self._bench, self._of_level = bench, isinstance(owner.target, str)
        if not values or not imgui.begin_table("fields", 2):
            return
        imgui.table_setup_column("name", imgui.TableColumnFlags_.width_stretch, 0.42)
        imgui.table_setup_column("value", imgui.TableColumnFlags_.width_stretch, 0.58)
        for place, name in enumerate(dict.fromkeys([*known, *values])):
            if name not in values:
                continue
            rules, value = known.get(name) or rules_for(values[name]), values[name]
            self._is_guessed = name not in known
            imgui.table_next_column()
            imgui.push_id(place)
            _draw_label(bench, owner, name, rules)
            imgui.table_next_column()
            imgui.begin_disabled(not (bench.can_edit and owner.can_change))
            imgui.push_item_width(-1)
            new = self._items(value, rules) if rules.length else self._one(value, rules)
            imgui.pop_item_width()
            imgui.end_disabled()
            imgui.pop_id()
            if new is not value and new != value:
                yield name, new
        imgui.end_table()

    def _items(self, value: Any, rules: FieldRules) -> Any:
        if len(value) > _ITEMS_MAX:
            return _summed_up(value, f"{len(value):,} items")
        items, gap = list(value), imgui.get_style().item_inner_spacing.x
        abreast = rules.length if 0 < rules.length <= _ABREAST_MAX else 1
        imgui.push_item_width((imgui.calc_item_width() + gap) / abreast - gap)
        for place, item in enumerate(value):
            if place % abreast:
                imgui.same_line(0, gap)
            imgui.push_id(place)
            imgui.begin_group()
            items[place] = self._one(item, rules)
            imgui.end_group()
            imgui.pop_id()
        imgui.pop_item_width()
        if rules.length < 0:
            if widgets.button("+", tip="Add an item"):
                items.append(items[-1] if items else self._blank(rules))
            imgui.same_line(0, gap)
            if widgets.button("-", bool(items), "Remove the last item"):
                items.pop()
        return value if items == list(value) else items

    def _blank(self, rules: FieldRules) -> Any:
        if rules.choices or rules.min is not None:
            return rules.choices[0] if rules.choices else rules.min
        return b"" if rules.kind == "bytes" and not self._of_level else _BLANKS.get(rules.kind, "")

    def _one(self, value: Any, rules: FieldRules) -> Any:
        if rules.choices:
            chosen = widgets.choose("value", str(value), [*map(str, rules.choices)])
            return value if chosen is None else rules.choices[chosen]
        match rules.kind:
            case "bool":
                return imgui.checkbox("##value", value)[1]
            case "int" | "float":
                return self._number(value, rules)
            case "color":
                return self._color(value)
            case "entity":
                return self._reference(value, rules)
            case "data":
                return self._data(value)
            case "bytes" if isinstance(value, bytes):
                return self._typed(value, value[:_TEXT_MAX].hex(" "), _from_hex)
        return self._typed(value, value, str)

    def _number(self, value: Any, rules: FieldRules) -> Any:
        if imgui.internal.get_active_id() != imgui.get_id("##value") and not isinstance(value, str):
            value = self._scrubber.over_next_box(value, rules)
        parse = parse_either if self._is_guessed else parse_number
        return self._typed(value, number_text(value, rules), lambda text: parse(text, rules))

    def _color(self, value: Any) -> Any:
        """A box that takes what a game's code would, and a swatch that opens a picker."""
        gap, packed = imgui.get_style().item_inner_spacing.x, pack_color(value)
        imgui.set_next_item_width(max(imgui.calc_item_width() - imgui.get_frame_height() - gap, 1))
        typed = self._typed(value, f"#{packed:08x}", pack_color)
        imgui.same_line(0, gap)
        return _picked(packed, typed)

    def _data(self, value: Any) -> Any:
        if isinstance(value, list | dict) and len(value) > _ITEMS_MAX:
            return _summed_up(value, f"{len(value):,} items")
        try:
            text = json.dumps(value, ensure_ascii=False)
        except TypeError:  # it has an entity or bytes in it
            text = ""
        if not text or json.loads(text) != value:
            return _summed_up(value, repr(value)[:_TEXT_MAX])
        return self._typed(value, text, _from_json)

    def _typed(self, value: Any, text: str, parse: Callable[[str], Any]) -> Any:
        """What is typed counts once the box is left."""
        if len(text) > _TEXT_MAX:
            return _summed_up(value, text[:_TEXT_MAX])
        box = imgui.get_id("##value")
        flags = imgui.InputTextFlags_.auto_select_all
        changed, draft = imgui.input_text("##value", self._drafts.get(box, text), flags)
        if changed:
            self._drafts[box] = draft
        if imgui.is_item_active() or self._drafts.pop(box, text) == text:
            return value
        try:
            return parse(draft)
        except ValueError as error:
            self._bench.say(str(error), is_refusal=True)
            return value

    @property
    def has_draft(self) -> bool:
        return bool(self._drafts)

    def forget_drafts(self) -> None:
        self._drafts.clear()

    def _reference(self, value: Any, rules: FieldRules) -> Any:
        bench = self._bench
        shown = entity_label(bench, value.id) if isinstance(value, Ref) else value or "none"
        if not widgets.begin_choices("value", shown, imgui.ComboFlags_.height_largest):
            return value
        self._search = widgets.search_box(self._search)
        if rules.nullable and widgets.choice(-1, "none", value is None):
            value = None
        source = Records() if self._of_level else self._entities
        takes_first = bool(self._search.strip()) and imgui.is_key_pressed(imgui.Key.enter)
        if imgui.begin_child("targets", (widgets.em(16), widgets.em(12))):
            for place, line in shown_lines(bench, source, self._search.strip() or rules.target):
                if widgets.choice(place, line.label, aside=line.aside) or (
                    takes_first and not place
                ):
                    value = Ref(line.target) if isinstance(line.target, int) else line.target
                    imgui.close_current_popup()
        imgui.end_child()
        imgui.end_combo()
        return value


def _draw_label(bench: Bench, owner: Owner, field: str, rules: FieldRules) -> None:
    imgui.align_text_to_frame_padding()
    widgets.text(widgets.one_line(field))
    widgets.hint(f"{field}: {_summary(rules)}")
    if isinstance(owner.target, int) and imgui.begin_popup_context_item("field"):
        if imgui.menu_item("When did this last change?", "", False)[0]:
            bench.asked_about = owner.target, owner.name, field
            imgui.set_window_focus("Timeline")
        imgui.end_popup()


def _picked(packed: int, otherwise: Any) -> Any:
    channels = [channel / 255 for channel in packed.to_bytes(4)]
    flags = imgui.ColorEditFlags_.no_inputs | imgui.ColorEditFlags_.alpha_bar
    changed, new = imgui.color_edit4("##swatch", channels, flags)
    if not changed:
        return otherwise
    return int.from_bytes(round(min(max(new[at], 0), 1) * 255) for at in range(4))


def _summed_up(value: Any, words: str) -> Any:
    imgui.align_text_to_frame_padding()
    widgets.faint(widgets.one_line(words))
    widgets.hint(words)
    return value


def _from_hex(text: str) -> bytes:
    try:
        return bytes.fromhex(text)
    except ValueError:
        raise ValueError("Write bytes as pairs of hex digits, such as 00 ff.") from None


def _from_json(text: str) -> Any:
    try:
        return msgspec.msgpack.decode(msgspec.msgpack.encode(json.loads(text)))
    except (ValueError, OverflowError, RecursionError) as error:
        raise ValueError(f'{error}. Write JSON, such as [1, "two"].') from None


def _summary(rules: FieldRules) -> str:
    limits = [("at least", rules.min), ("at most", rules.max), ("matching", rules.pattern or None)]
    limits += [("with the component", rules.target or None), ("by default", rules.default)]
    said = [f"{words} {limit}" for words, limit in limits if limit is not None]
    return ", ".join([rules.kind, *said])
