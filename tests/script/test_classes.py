import pytest
from manual.pages import snippets
from script.rig import Rig, evaluate, scene

import tickwork as tw
from tickwork.messages.errors import GameFault

FOES = """
local Foe = {hp = 3}
Foe.__index = Foe
function Foe:new(o) self.__index = self return setmetatable(o or {}, self) end
function Foe:hurt() self.hp = self.hp - 1 end
function Foe:cry() return 'ow' end
local Bat = Foe:new{hp = 5}
Bat.__index = Bat
function Bat:cry() return 'eek' end
function Bat.__tostring(bat) return 'bat ' .. bat.hp end
return {Foe = Foe, Bat = Bat}
"""
TOP = """local foes = require 'foes' local Vec, Plain = {}, {kind = 'plain'}
  function Vec.__add(a, b) return setmetatable({x = a.x + b.x}, Vec) end
  function Vec.__eq(a, b) return a.x == b.x end
  function Vec.__index(v, key) return key == 'twice' and v.x * 2 or nil end
  local ONE = setmetatable({x = 1}, Vec)"""
MAIN = scene(
    """game.bat:hurt() game.foe:hurt() game.v = game.v + ONE
    assert(getmetatable(game.bat) == foes.Bat and getmetatable(game.late) == foes.Foe)
    assert(getmetatable(game.plain).__index == Plain and game.copy == ONE)
    game.text = ('%s %s %s %d %d %s'):format(
      game.bat, game.bat:cry(), game.late:cry(), game.foe.hp, game.v.twice, game.plain.kind)
    world:emit('seen', {text = game.text})""",
    top=TOP,
    init="""game.bat, game.foe, game.v, game.copy = foes.Bat:new(), foes.Foe:new(), ONE, ONE
    game.plain, game.late = setmetatable({}, {__index = Plain}), {}
    setmetatable(game.late, foes.Foe)""",
)


def test_instances_keep_their_classes_through_restarts():
    straight, restarted = (Rig(MAIN, {"scripts/foes.lua": FOES}) for _ in range(2))
    for _ in range(3):
        restarted.restart()
        assert restarted.tick() == straight.tick()
    assert restarted.orders()[0].data == {"text": "bat 1 eek ow -1 10 plain"}


def test_instances_survive_a_save_and_an_edit(tmp_path):
    files = {"game.toml": 'name = "foes"\nscene = "main"', "scenes/main.lua": MAIN}
    for name, text in (files | {"scripts/foes.lua": FOES}).items():
        (tmp_path / name).parent.mkdir(exist_ok=True)
        (tmp_path / name).write_text(text)
    play = tw.Playtest(tmp_path)
    play.step(3)
    saved = play.save()
    (tmp_path / "scripts/foes.lua").write_text("local Added = {}\n" + FOES.replace("eek", "eep"))
    play = tw.Playtest(tmp_path)
    play.load(saved)
    play.step()
    assert play.events("seen")[-1] == {"text": "bat 1 eep ow -1 10 plain"}


def test_a_lost_class_is_named():
    rig = Rig(MAIN, {"scripts/foes.lua": FOES})
    rig.tick()
    rig.files["scripts/foes.lua"] = FOES.replace("Bat", "Moth").encode()
    rig.restart()
    with pytest.raises(
        GameFault, match=r"class `scripts/foes\.lua\.Bat`, which the game no longer"
    ):
        rig.tick()


def test_a_field_equal_to_the_classs_is_still_the_instances_own():
    setup = """game.o = setmetatable({}, C) game.o.hp, game.o[1] = 3, 'a'
        local before = {rawget(game.o, 'hp'), #game.o, game.o[2]}
        setmetatable(game.o, nil)"""
    top = "local C = {'x', 'y', hp = 3} C.__index = C"
    assert evaluate("{before, game.o[2] == nil}", setup, top) == [[3, 1, "y"], True]


@pytest.mark.parametrize(
    ("top", "code", "message"),
    [
        ("", "game.o = setmetatable({}, {__call = print})", "made after the files loaded.*body"),
        ("local C = {__newindex = print}", "game.o = setmetatable({}, C)", "has __newindex"),
        ("local O = setmetatable({}, {__call = print})", "game.o = O", "no name of its own"),
        ("local C = {}", "C.__index = C", r"`C\.__index`.*Set it in that file's body"),
        ("local C = {count = 0}", "game.o = setmetatable({}, C) C.count = 1", r"`C\.count`"),
    ],
)
def test_what_cannot_be_kept_says_what_to_do(top, code, message):
    with pytest.raises(GameFault, match=f"^scenes/main.lua:2: .*{message}"):
        Rig(scene(code, top=top)).tick()


def test_the_manuals_example():
    rig = Rig(snippets("lua-sandbox", "lua")[0])
    rig.tick()
    rig.restart()
    rig.tick()
    assert rig.draw()[0].text == "hp 1"
