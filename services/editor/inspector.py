"""The selected entity's components and the world's states, as forms."""

from imgui_bundle import imgui

from tickwork.content.worlds.rules import FieldRules, Rules
from tickwork.messages import editing
from tickwork.messages.orders import Fields, SetState
from tickwork.messages.protocol import ReadEntity, ReadState
from tickwork.services.editor import widgets
from tickwork.services.editor.bench import Bench, Panel
from tickwork.services.editor.fields import Form, Owner
from tickwork.services.editor.listing import entity_label
from tickwork.services.editor.schemas import schema_of

_TEXT = FieldRules(kind="str", dtype="O")


class Inspector(Panel):
    title, dock = "Inspector", "right"

    def __init__(self) -> None:
        self._form, self._search = Form(), ""
        self._target: editing.Target | None = None
        self._held: tuple[object, ...] = ()
        self._gesture = 0

    def _gesture_for(self, bench: Bench, *field: object) -> int:
        """The same for as long as the mouse button holds one field, so a drag is one step."""
        held = *field, imgui.get_io().mouse_clicked_time[0]
        if held != self._held or not imgui.is_mouse_down(0):
            self._held, self._gesture = held, bench.new_gesture()
        return self._gesture

    def draw(self, bench: Bench) -> None:
        # A click on something else first ends the typing, which is for the one that was on show.
        if not self._form.has_draft:
            self._target = bench.selection[-1] if bench.selection else None
        target = self._target
        if target is None or (record := _record_of(bench, target)) is None:
            self._form.forget_drafts()
            widgets.faint("Nothing is selected." if target is None else "It is gone.")
            return
        of_level = isinstance(target, str)
        schema = schema_of(bench, of_level)
        imgui.push_id(str(hash(target)))
        self._draw_heading(bench, record)
        for place, (name, values) in enumerate(record.components.items()):
            imgui.push_id(place)
            self._draw_component(bench, target, name, values, schema)
            imgui.pop_id()
        self._draw_adding(bench, record, schema)
        imgui.pop_id()

    def _draw_heading(self, bench: Bench, record: editing.Record) -> None:
        target = record.target
        if isinstance(target, int):
            widgets.text(widgets.one_line(record.name))
            return
        names: Fields = {"id": target, "name": record.name}
        owner = Owner(target, "", bench.shows_records)
        for key, text in self._form.changes(bench, names, dict.fromkeys(names, _TEXT), owner):
            bench.change(editing.Rename(target, **{key: text}))

    def _draw_component(
        self, bench: Bench, target: editing.Target, name: str, values: Fields, schema: Rules
    ) -> None:
        rules = schema.components.get(name)
        is_open, is_kept = widgets.heading(name, can_remove=bench.can_edit)
        if not is_kept:
            bench.change(editing.Detach(target, name))
        elif is_open:
            known = rules.fields if rules else {}
            owner = Owner(target, name, bench.shows_records or isinstance(target, int))
            for key, value in self._form.changes(bench, values, known, owner):
                gesture = self._gesture_for(bench, target, name, key)
                bench.change(editing.Set(target, name, {key: value}), gesture=gesture)

    def _draw_adding(self, bench: Bench, record: editing.Record, schema: Rules) -> None:
        imgui.spacing()
        if widgets.button("Add a component", bench.can_edit, width=-1):
            imgui.open_popup("components")
        if imgui.begin_popup("components"):
            absent = sorted(schema.components.keys() - record.components.keys())
            self._search, chosen = widgets.find(self._search, absent)
            if chosen is not None:
                bench.change(editing.Attach(record.target, absent[chosen]))
            imgui.end_popup()


def _record_of(bench: Bench, target: editing.Target) -> editing.Record | None:
    if isinstance(target, str):
        record: editing.Record | None = bench.read(editing.ReadTarget(target))
        return record
    if (components := bench.know(ReadEntity(target))) is None:
        return None
    return editing.Record(target, entity_label(bench, target), target, components)


class States(Panel):
    title, dock = "States", "right"

    def __init__(self) -> None:
        self._form = Form()
        # By state, what has been ordered and waits for a tick.
        self._ordered: dict[str, Fields] = {}

    def draw(self, bench: Bench) -> None:
        imgui.push_text_wrap_pos()
        if bench.shows_records:
            widgets.faint("A level's file has no states. They can be changed in play.")
        else:
            widgets.faint("A change comes with the next tick, and cannot be undone.")
        imgui.pop_text_wrap_pos()
        for place, state in enumerate(bench.game.states):
            imgui.push_id(place)
            if widgets.heading(state, is_open=False)[0]:
                self._draw_state(bench, state)
            imgui.pop_id()

    def _draw_state(self, bench: Bench, state: str) -> None:
        values = bench.know(ReadState(state)) | self._ordered.get(state, {})
        owner = Owner(0, state, can_change=not bench.shows_records)
        for key, value in self._form.changes(bench, values, {}, owner):
            bench.say("")
            self._ordered.setdefault(state, {})[key] = value
            bench.give([SetState(state, {key: value})], lambda _: self._ordered.clear())
