"""The inspector and the entity list on a real run, with ImGui's events and no window."""

import glfw
import numpy as np
import pytest
from editor.viewport_kit import SIZE, desk_for
from imgui_bundle import imgui

from tickwork.content.worlds.rules import FieldRules
from tickwork.messages import editing, protocol
from tickwork.messages.orders import Ref
from tickwork.services.editor import listing, numbers
from tickwork.services.editor.entity_list import EntityList
from tickwork.services.editor.fields import Form
from tickwork.services.editor.inspector import Inspector, States
from tickwork.services.editor.listener import SharedListener
from tickwork.services.editor.shell import _guarded
from tickwork.services.render.listener import Listener

CROWD = 100_000
GAME = f"""
import enum
import tickwork as tw

game = tw.Game("every")


class Mood(enum.Enum):
    calm = 0
    cross = 1


class Every(tw.Component):
    real: float = 1.0
    small: tw.u8 = 250
    large: int = 0
    flag: bool = False
    words: str = "100%s ## kept"
    label: tw.Name = "a"
    data: bytes = b"a"
    mood: Mood = Mood.calm
    friend: tw.Entity | None = None
    tint: tw.Color = "red"
    pair: tuple[float, float] = (1.0, 2.0)
    many: tuple[int, ...] = ()


class Weather(tw.State):
    wind: float = 0


class Grain(tw.Component):
    pass


@game.start
def setup(world):
    world.spawn(Every(), tw.Named("Odd ## one"))
    world.spawn_many({CROWD}, Grain())
"""


@pytest.fixture(scope="module")
def desk(tmp_path_factory):
    game = tmp_path_factory.mktemp("every") / "every.py"
    game.write_text(GAME)
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr("editor.viewport_kit.Viewport", Inspector)
        patch.setattr("editor.viewport_kit.Prefabs", EntityList)
        patch.setattr(Inspector, "views", EntityList.views)
        with desk_for(game) as made:
            (made.odd,) = made.ask(protocol.FindEntities(["Every"]))
            yield made


@pytest.fixture
def form(desk, monkeypatch):
    """Has the odd one selected, and gives the pixel of a field's widget."""
    corners, changes = [], Form.changes

    def watched(self, bench, values, known, owner):
        if owner.name == "Every":
            corners[:] = [imgui.get_cursor_screen_pos().y, list(known)]
        return changes(self, bench, values, known, owner)

    monkeypatch.setattr(Form, "changes", watched)
    desk.bench.selection = [desk.odd]
    desk.settle()
    pitch = imgui.get_frame_height() + 2 * imgui.get_style().cell_padding.y
    return lambda field: np.array(
        [SIZE[0] - 300, corners[0] + pitch * (corners[1].index(field) + 0.5)]
    )


def value(desk, field):
    return desk.ask(protocol.ReadEntity(desk.odd))["Every"][field]


def type_in(desk, place, text):
    desk.click(place)
    desk.settle()
    desk.io.add_input_characters_utf8(text)
    desk.tap(imgui.Key.enter)


@pytest.mark.parametrize(
    ("field", "typed", "wanted"),
    [
        ("real", "123456.789012", 123456.789012),
        ("large", str(2**62 + 1), 2**62 + 1),
        ("words", "%n ##x é", "%n ##x é"),
        ("label", "b", "b"),
        ("tint", "gold", 0xFFD700FF),
        ("tint", "#0f08", 0x00FF0088),
        ("data", "00 ff", b"\x00\xff"),
    ],
)
def test_what_is_typed_arrives_exactly(desk, form, field, typed, wanted):
    type_in(desk, form(field), typed)
    assert value(desk, field) == wanted


@pytest.mark.parametrize(("typed", "said"), [("1.5", "whole number"), ("256", "255")])
def test_a_misfit_is_refused_on_the_status_line(desk, form, typed, said):
    type_in(desk, form("small"), typed)
    assert (value(desk, "small"), desk.bench.is_refusal) == (250, True)
    assert said in desk.bench.said


def test_a_drag_stops_at_the_limit_and_is_one_step(desk, form):
    start = form("small")
    desk.drag(start, start + np.array([-40, 0]), start + np.array([60, 0]))
    assert value(desk, "small") == 255
    desk.do(editing.Undo())
    assert value(desk, "small") == 250


def test_a_choice_and_a_reference_are_picked_from_lists(desk, form):
    desk.click(form("mood"))
    desk.click(form("mood") + np.array([0, 40]))
    assert value(desk, "mood") == "cross"
    desk.click(form("friend"))
    desk.settle()
    desk.io.add_input_characters_utf8("odd ##")
    desk.settle()
    corner = imgui.internal.find_window_by_name("##Combo_00").pos
    desk.click(np.array([corner.x + 40, corner.y + 55]))
    assert value(desk, "friend") == Ref(desk.odd)


def test_enter_takes_the_first_reference_that_is_found(desk, form):
    grain = desk.ask(protocol.FindEntities(["Grain"]))[0]
    desk.click(form("friend"))
    desk.settle()
    desk.io.add_input_characters_utf8("grain")
    desk.settle()
    desk.tap(imgui.Key.enter)
    assert value(desk, "friend") == Ref(grain)


@pytest.mark.parametrize("field", ["mood", "friend"])
def test_escape_closes_a_list(desk, form, field):
    desk.click(form(field))
    assert imgui.get_current_context().open_popup_stack
    desk.tap(imgui.Key.escape)
    assert not imgui.get_current_context().open_popup_stack


def test_add_offers_the_games_own_components_first(desk):
    desk.click(np.array([24, 16]))
    desk.settle()
    desk.tap(imgui.Key.enter)
    assert set(desk.ask(protocol.ReadEntity(desk.bench.selection[0]))) == {"Every", "Pos"}
    desk.do(editing.Undo())


def test_a_float_state_that_holds_a_whole_number_takes_a_fraction(desk, monkeypatch):
    states = States()
    monkeypatch.setattr(desk.viewport, "draw", lambda bench: states._draw_state(bench, "Weather"))
    type_in(desk, np.array([SIZE[0] - 300, 20]), "breeze")
    assert desk.bench.is_refusal
    type_in(desk, np.array([SIZE[0] - 300, 20]), "0.5")
    assert not desk.bench.is_refusal
    for message in *desk.bench.take_outbox(), protocol.Command("step"):
        desk.send(message)
    desk.follow(lambda: desk.ask(protocol.ReadState("Weather")) == {"wind": 0.5})


def test_a_chord_counts_if_control_is_let_go_before_its_key_is_seen(desk, monkeypatch):
    monkeypatch.setattr(Listener, "__init__", lambda self, handle: None)  # it has no window
    monkeypatch.setattr(glfw, "get_key_name", lambda key, scancode: None)
    listener, seen = SharedListener(None), []
    chord = int(imgui.Key.mod_ctrl) | int(imgui.Key.s)
    monkeypatch.setattr(
        desk.viewport, "draw", lambda _: seen.append(imgui.is_key_chord_pressed(chord))
    )
    listener._on_key(None, glfw.KEY_LEFT_CONTROL, 0, glfw.PRESS, 0)
    desk.settle()
    listener._on_key(None, glfw.KEY_S, 0, glfw.PRESS, 0)
    for key in glfw.KEY_LEFT_CONTROL, glfw.KEY_S:
        listener._on_key(None, key, 0, glfw.RELEASE, 0)
    desk.settle()
    assert seen.count(True) == 1


def test_a_refusal_in_the_middle_of_a_panel_only_cuts_it_short(desk, monkeypatch):
    def refused(bench):
        imgui.begin_child("rows")
        imgui.begin_table("fields", 2)
        imgui.table_next_column()
        imgui.push_id(1)
        imgui.begin_disabled()
        bench.ask(protocol.ReadState("Nowhere"))

    monkeypatch.setattr(desk.io, "config_error_recovery_enable_assert", False)
    monkeypatch.setattr(desk.viewport, "draw", lambda bench: _guarded(bench, refused))
    desk.settle()
    assert desk.bench.is_refusal
    assert "Nowhere" in desk.bench.said


def test_the_list_asks_only_about_rows_on_show(desk, monkeypatch):
    asked, ask = [], desk.ask
    monkeypatch.setattr(desk, "ask", lambda query: asked.append(query) or ask(query))
    desk.bench.selection = []
    desk.point(np.array([60, 200]))
    desk.io.add_mouse_wheel_event(0, -500)
    desk.settle()
    desk.click(np.array([60, 200]))
    assert desk.bench.selection[0] & 0xFFFFFFFF > 1000
    assert 0 < sum(isinstance(query, protocol.ReadEntity) for query in asked) < 100


@pytest.mark.parametrize(
    ("search", "count"), [("", CROWD + 1), ("GRAIN", CROWD), ("## ONE", 1), ("#77", 1), ("%s", 0)]
)
def test_search(desk, search, count):
    assert listing.Entities().count(desk.bench, search) == count


@pytest.mark.parametrize("dtype", ["u1", "<i4", "<i8", "<f4"])
def test_no_drag_leaves_a_range(dtype):
    rules = FieldRules(kind="float" if "f" in dtype else "int", dtype=dtype, min=0.5, max=99.5)
    reached = [numbers.dragged(7, pixels, rules) for pixels in range(-500, 500, 7)]
    assert reached == sorted(reached)
    assert (reached[0], reached[-1]) == ((0.5, 99.5) if "f" in dtype else (1, 99))
