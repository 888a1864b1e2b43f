"""The remedies that follow a newcomer's errors in Lua."""

import pytest

import tickwork as tw
from tickwork.messages.errors import GameFault

MANIFEST = 'name = "slips"\nscene = "main"\n[components.Foe]\nlives = 3\n'
SLIPS = {
    'grids:make("g", { size = { 2, 2 } })': "Write `grids.make` with a dot, not a colon.",
    'input:pressed("fire")': "`input` has no `pressed`. Did you mean 'is_pressed'?",
    "math.atan2(1, 2)": "`math` has no `atan2`. Did you mean 'atan'?",
    "e:destory()": "If that is an entity, did you mean 'destroy'?",
    "print(e.x + 1)": "it has no fields: call `e:position()`.",
    "print(e.Foe.lives)": 'it has no fields: call `e:get("Foe")`.',
    'for _, foe in world:each("Foe") do end': "`for _, item in ipairs(list) do`.",
    'e:set("Foe", "lives", 2)': "`set_field(component, field, value)`.",
    'e:set("Foe", { lives = 2.5 })': "such as `1.0` in game.toml.",
    "world:spawn{ Pos = { 1, 2 } }": "`Pos = { x = 1, y = 2 }`",
    "timer.after(1, print)": "`on_timer`",
    "print(os.time())": "`scene.time()`",
}


def lines_of(folder, slip):
    (folder / "scenes").mkdir()
    (folder / "game.toml").write_text(MANIFEST, "utf-8")
    source = "return { init = function()\r\nlocal e = world:spawn{ Foe = {} }\r\n\r\n%s\r\nend }"
    (folder / "scenes/main.lua").write_bytes((source % slip).encode())
    with pytest.raises(GameFault, match=r"scenes/main\.lua:4: ") as raised:
        tw.Playtest(folder).step()
    return str(raised.value).splitlines()


@pytest.mark.parametrize("slip", SLIPS)
def test_a_slip_is_followed_by_its_remedy(tmp_path, slip):
    assert SLIPS[slip] in lines_of(tmp_path, slip)[1]


@pytest.mark.parametrize("slip", ["state.bag:open()", "world:count(5)", "({}):xyzzy()"])
def test_other_errors_get_no_guess(tmp_path, slip):
    assert lines_of(tmp_path, slip)[1] == "Lua stack, innermost first:"
