"""What game.toml can declare, and the mistakes that it and a script can make."""

import pytest
from manual.pages import snippets

import tickwork as tw
from tickwork.messages.errors import ContentError, GameFault

DECLARED = """
[orders.Buy]
count = 1
[orders.Begin]
[events.Won]
score = { type = "u8" }
[settings]
hints = true
[profile]
best = 0
gems = { type = "bool", map = true }
"""


@pytest.fixture
def folder(tmp_path):
    def make(declared=DECLARED, **scenes):
        (tmp_path / "scenes").mkdir(exist_ok=True)
        (tmp_path / "game.toml").write_text(f'name = "test"\nscene = "main"\n{declared}')
        for name, body in ({"main": ""} | scenes).items():
            (tmp_path / f"scenes/{name}.lua").write_text(f"local s = {{}}\n{body}\nreturn s")
        return tmp_path

    return make


def test_components_take_lists_tuples_and_choices(folder):
    declared = """
    [components.Guard]
    mood = { choices = ["calm", "on edge"] }
    home = { length = 2, default = [1, 2.5] }
    route = [1, 2]
    words = { type = "str", list = true }
    tint = { type = "color", default = [255, 0, 0] }
    """
    main = """
    function s.init() game.e = world:spawn{ Guard = { mood = "on edge", words = { "halt" } } } end
    function s.render()
      local g = game.e:get("Guard")
      ui:text(table.concat({ g.mood, g.home[1], #g.route, g.words[1], g.tint }, "|"), 0, 0)
    end"""
    play = tw.Playtest(folder(declared, main=main))
    play.step()
    play.load(play.save())
    assert play.texts() == [f"on edge|1.0|2|halt|{0xFF0000FF}"]


@pytest.mark.parametrize(
    ("declared", "message"),
    [
        ("[components.A]\nx = []", "components.A.x: its default does not say"),
        ("[components.A]\nx = { type = 'int', map = true }", "components.A.x: a component cannot"),
        ("[components.A]\nx = { length = 2, default = [1] }", "components.A: A.x .* 2 values"),
        ("[orders.A]\nx = { choices = ['on'], default = 'no' }", "orders.A.x: .*not a choice"),
        ("[orders.A]\nx = { choices = ['a', 'a'] }", "orders.A.x: .* twice"),
        ("[orders.A]\nx = { type = 'itn' }", "orders.A.x.type: .*Did you mean 'int'"),
        ("[orders.A]\nx = 1\ny = { map = 'yes' }", "orders.A.y.map: Expected `bool`"),
        ("[orders.A]\nx = { length = 2, fields = {} }", "orders.A.x: records take"),
        ("[orders.A]\nNAME = ''", "orders.A.NAME: .*reserves"),
        ("[events.A]\nx = { type = 'int', list = true, length = 2 }", "events.A.x: give one of"),
        ("[orders.A]\n[events.A]", "events.A: two classes are named 'A'"),
        ("[profile]\nx = { length = 257 }", "profile.x.length: Expected `int` <= 256"),
        ("[settings]\nvolume = 3", "settings: .*a volume is from 0 to 1"),
        ("[profile]\nfriend = { type = 'entity' }", "profile: Profile.friend: use numbers"),
    ],
)
def test_a_mistake_in_the_manifest_has_its_place(folder, declared, message):
    with pytest.raises(ContentError, match=f"game.toml: {message}"):
        tw.load(folder(declared))


def test_orders_in_the_manifest_need_lua(tmp_path):
    (tmp_path / "game.toml").write_text('name = "test"\n[orders.Buy]')
    with pytest.raises(ContentError, match="has no Lua"):
        tw.load(tmp_path)


@pytest.mark.parametrize(
    ("callback", "line", "message"),
    [
        ("update", "ui:menu()", "only for render"),
        ("update", "local _ = settings.hints", "only for render"),
        ("update", "profile.bset = 1", "Did you mean 'best'"),
        ("update", "profile.best = 1.5", "Profile.best: it cannot be 1.5"),
        ("update", "world:emit('Won', { score = 300 })", "Won.score: it cannot be 300"),
        ("update", "world:give(orders.Buy())", "handled by on_order"),
        ("render", "profile.best = 1", "cannot change the profile in render"),
        ("render", "settings.volume = 2", "a volume is from 0 to 1"),
        ("render", "world:give(orders.Buy())", "cannot give an order in render"),
        ("render", "ui:menu():button('a', orders.Bye())", "Did you mean 'Buy'"),
        ("render", "ui:menu():button('a', { order = 'Bye' })", "Did you mean 'Buy'"),
        ("render", "ui:menu():button('a', orders.Buy { count = 'x' })", "Buy.count"),
        ("render", "ui:menu():button('a', orders.Buy)", "must be an order"),
        ("render", "ui:menu():button('a', 'qiut')", "Did you mean 'quit'"),
        ("render", "ui:menu():button('a', { enabeld = true })", "Did you mean 'enabled'"),
        ("render", "ui:menu().button('a')", "with a colon"),
        ("render", "ui:menu():slider('a', 1, 5, 2)", "low below its high"),
        ("render", "ui:menu():slider('a', 1, { order = orders.Begin })", "has no fields"),
        ("render", "ui:menu():choice('a', 1, {})", "1 to 4096 options"),
        ("render", "ui:menu():list('a', { {} })", "`show`"),
        ("render", "ui:menu('a', { theme = { acent = 'red' } })", "Did you mean 'accent'"),
        ("render", "ui:menu('a', { theme = { accent = 'rde' } })", "rde"),
        ("render", "ui:menu('a', { anchor = 'centre' })", "Did you mean 'center'"),
        ("render", "ui:menu('a', { at = { 1 } })", "at"),
        ("render", "ui:menu('a', { player = 1 })", "players run from 0 to 0"),
        ("render", "ui:menu('a', { keep = 'jump' })", "no control"),
    ],
)
def test_a_mistake_in_a_script_has_its_line(folder, callback, line, message):
    play = tw.Playtest(folder(main=f"function s.{callback}()\n{line}\nend"))
    with pytest.raises(GameFault, match=f"scenes/main.lua:3: .*{message}"):
        play.step()
        play.texts()


@pytest.mark.parametrize(
    ("callback", "line", "message"),
    [
        ("update", "profile.gems.red = 3", r"Profile.gems\['red'\]"),
        ("update", "profile.gems[1] = true", r"Profile.gems\[1\].* takes a string"),
        ("render", "profile.gems.red = true", "cannot change the profile in render"),
    ],
)
def test_a_mistake_inside_a_table_is_found_as_the_callbacks_end(folder, callback, line, message):
    play = tw.Playtest(folder(main=f"function s.{callback}() {line} end"))
    with pytest.raises(GameFault, match=f"scenes/main.lua.*{message}"):
        play.step()
        play.texts()


def test_the_profile_reads_its_own_writes_and_can_be_emptied(folder):
    main = """
    function s.update()
      local gems = profile.gems
      if next(gems) then profile.gems = {} return end
      gems.red = true
      profile.gems = gems
      gems.blue = profile.gems.red
      profile.best = profile.best + 1
      profile.best = profile.best * 10
    end"""
    play = tw.Playtest(folder(main=main))
    play.step()
    assert vars(play["Profile"]) == {"best": 10, "gems": {"red": True, "blue": True}}
    play.step()
    assert play["Profile"].gems == {}


def test_buttons_change_scenes_and_the_highest_running_scene_has_the_orders(folder):
    main = """
    function s.on_order() return "main" end
    function s.render()
      local menu = ui:menu("Title")
      menu:button("Options", orders.push("options"))
      menu:button("Play", orders.transition("level"))
    end"""
    options = """
    function s.on_order() return "options" end
    function s.render() ui:menu("Options"):button("Done", orders.pop()) end"""
    play = tw.Playtest(folder(main=main, options=options, level=""))
    play.step()
    refusals = []
    for label in ("Options", "Done", "Play"):
        assert not play.choose(label).refused
        play.step()
        refusals.append(play.give(tw.orders.Call("Buy")).refused)
        assert ("Play" in play.texts()) == (label == "Done")
    assert refusals == ["options", "main", "no running scene has on_order, to handle Buy"]


def test_render_sees_the_worlds_controls_in_a_new_service(folder):
    main = "function s.render() ui:text(tostring(input:is_held('go')), 0, 0) end"
    play = tw.Playtest(folder("[buttons]\ngo = { keys = 'g' }", main=main))
    play.hold("go")
    play.step()
    play.load(play.save())
    assert play.texts() == ["true"]


def test_the_manuals_game(tmp_path):
    (tmp_path / "scenes").mkdir()
    for language, file in (("toml", "game.toml"), ("lua", "scenes/race.lua")):
        (tmp_path / file).write_text(snippets("menus", language)[0])
    play = tw.Playtest(tmp_path)
    play.step()
    play.choose("Laps", 5)
    play.choose("Start")
    assert play.texts() == ["5 laps"]
    play.paused = True
    play.choose("Volume", 0.5)
    assert play.settings.volume == 0.5
