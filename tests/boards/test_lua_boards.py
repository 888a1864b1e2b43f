"""Grids, undo, paths and neighbours from Lua, beside the same from Python."""

import json
import math
import random
import re

import numpy as np
import pytest
from manual.pages import snippets

import tickwork as tw
from tickwork.hosts.ticking import simulation
from tickwork.kernel.systems.compiling.ahead import _lua_packages_in
from tickwork.messages.errors import GameFault

MANIFEST = """
name = "boards"
scene = "main"
[components.Foe]
speed = 60.0
to_go = 0.0
lives = 1
[components.Calm]
[components.Motion]
vx = 0.0
vy = 0.0
"""
MAZE = '"...#....\\n...#.~~.\\n...#.~~.\\n...##.~.\\n........"'


def game(folder, *ticks, top="", render="", manifest="", files=()):
    """Each of `ticks` is the Lua of one tick. `say(...)` tells the test some values."""
    bodies = "".join(f"function() {body}\nend,\n" for body in ticks)
    source = f"""local function say(...) world:emit("said", {{values = {{...}}}}) end {top}
        local TICKS = {{{bodies}}}
        return {{
          update = function() if TICKS[world:tick()] then TICKS[world:tick()]() end end,
          render = function() {render} end,
        }}"""
    for name, text in {
        "game.toml": MANIFEST + manifest,
        "scenes/main.lua": source,
        **dict(files),
    }.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_text(text, "utf-8")
    play = tw.Playtest(folder)
    play.step(len(ticks))
    return play


def said(play):
    return [event["values"] for event in play.events("said")]


def plain(cells):
    return [{"x": x, "y": y} for x, y in cells]


@pytest.fixture
def questions(monkeypatch):
    asked, inquire = [], simulation.inquire

    def noting(world, name, fields):
        answer = inquire(world, name, fields)
        if name.partition(".")[0] in ("grids", "paths", "near"):
            asked.append(len(repr(fields)) + len(repr(answer)))
        return answer

    monkeypatch.setattr(simulation, "inquire", noting)
    return asked


@pytest.mark.parametrize("values", ['".é#"', "[0, -7, 2000000000]", "[false, true]"])
def test_random_edits_and_undos_read_at_once_as_python_s_do(tmp_path, values):
    values, chance = list(json.loads(values)), random.Random(1)
    lua = lambda value: json.dumps(value, ensure_ascii=False).replace("[", "{").replace("]", "}")  # noqa: E731
    model, past, future, expected = tw.Grid(70, 67, values[0]), [], [], []
    ticks = [f'grids.make("g", {{size = {{70, 67}}, fill = {lua(values[0])}}})\n']
    for _ in range(400):
        x, y, value = chance.randrange(60, 70), chance.randrange(60, 67), chance.choice(values)
        match chance.choice("sssggggfpmurct"):
            case "s":
                model[x, y], line = value, f"g:set({x}, {y}, {lua(value)})"
            case "f":
                model.fill(value, (x - 3, y), (5, 4))
                line = f"g:fill({lua(value)}, {x - 3}, {y}, 5, 4)"
            case "p":
                rows = [chance.choices(values, k=3) for _ in range(2)]
                model.paste(tw.Grid.of(rows), (x, y))
                line = f"g:paste({lua(rows)}, {x}, {y})"
            case "m":
                past, future, line = [*past, model.copy()], [], "h:mark()"
            case "u" | "r" as way:
                source, target = (past, future) if way == "u" else (future, past)
                expected.append([bool(source)])
                line = "say(h:undo())" if way == "u" else "say(h:redo())"
                if source:
                    target.append(model)
                    model = source.pop()
            case "g":
                expected.append([model[x, y]])
                line = f"say(g:get({x}, {y}))"
            case "c":
                expected.append(
                    [model.count(value), model.view((x, y), (4, 2)).tolist(), len(past)]
                )
                line = f"say(g:count({lua(value)}), g:rows({x}, {y}, 4, 2), h:depth())"
            case _:
                ticks.append(line := "")
        ticks[-1] += line + "\n"
    play = game(tmp_path, *ticks, top='local g = grids.get("g") local h = undo.history{g}')
    assert said(play) == expected
    assert tw.grids.get(play.world, "g") == model


def test_a_grid_s_place_and_its_handle_outlast_a_save(tmp_path):
    play = game(
        tmp_path,
        'state.g = grids.make("g", {cells = {"ab", "cd"}, at = {10, 20}, cell_size = {8, 4}})',
        "",
        """local g = state.g
        say(g == grids.get("g"), g.name, g.width, g:text(), g:find("c"), g:get(2, 0) == nil)
        say({g:cell_at(9, 25)}, {g:center_of(1, 1)}, g:neighbors(0, 0), #g:neighbors(1, 1, true))
        g:change{at = {0, 0}, visible = false}
        local copy = grids.make("copy", {cells = g})
        say(g:settings(), grids.names())
        g:remove()
        say(g:exists(), copy:get(1, 1))""",
    )
    expected = [
        [True, "g", 2, "ab\ncd", plain([(0, 1)]), True],
        [[-1, 1], [22, 26], plain([(1, 0), (0, 1)]), 3],
        [{"at": [0, 0], "cell_size": [8, 4], "layer": 0, "visible": False}, ["copy", "g"]],
        [False, "d"],
    ]
    assert said(play) == expected
    first, second = tw.Playtest(tmp_path), tw.Playtest(tmp_path)
    first.step(2)
    second.load(first.save())
    second.step()
    assert said(second) == expected


def test_a_scan_takes_few_questions_and_an_edit_moves_little(tmp_path, questions):
    scan = "local n = 0 for y = 0, 99 do for x = 0, 99 do n = n + g:get(x, y) end end say(n)"
    make = 'grids.make("g", {size = {1000, 1000}, fill = 1})'
    play = game(tmp_path, make, scan, top='local g = grids.get("g")')
    assert said(play) == [[10_000]] and len(questions) == 1 + 4
    questions.clear()
    play = game(tmp_path, make, "g:set(999, 999, 5)", top='local g = grids.get("g")')
    assert sum(questions) + len(repr(play.world.journal.last.orders)) < 2000
    assert tw.grids.get(play.world, "g")[999, 999] == 5


def test_more_edits_than_one_order_holds(tmp_path):
    play = game(
        tmp_path,
        """local g = grids.make("g", {size = {400, 300}})
        for y = 0, 299 do for x = 0, 399 do g:set(x, y, x * y) end end say(g:count(0))""",
    )
    assert said(play) == [[699]]
    assert (tw.grids.get(play.world, "g").view() == np.outer(range(300), range(400))).all()


def test_tables_come_back_as_they_were_after_a_save(tmp_path):
    ticks = (
        """local e, t = world:spawn{Calm = {}}, {1, 2.0, nil, "\\255"}
        t.self, game.other = t, 1
        state.board = {a = t, b = t, [e] = grids.get("g"), [true] = false}
        game.rows = {{n = 1}}
        h:mark()
        state.board, game.rows[1].n, game.other, game.fresh = 5, 2, 2, 3""",
        """say(h:undo(), h:undo(), h:redo_depth())
        local b = state.board
        say(b.a == b.b, b.a.self == b.a, math.type(b.a[2]), b.a[4] == "\\255", b[true])
        say(b[world:find("Calm")].name, game.rows[1].n, game.other, game.fresh == nil)
        say(h:redo(), state.board, game.fresh)
        h:clear()
        say(h:depth())""",
    )
    top = 'local h = undo.history({"state.board", "game.rows.1.n", "game.fresh"}, {name = "own"})'
    straight, first = game(tmp_path, *ticks, top=top), tw.Playtest(tmp_path)
    first.step()
    (loaded := tw.Playtest(tmp_path)).load(first.save())
    loaded.step()
    expected = [
        [True, False, 1],
        [True, True, "float", True, False],
        ["g", 1, 2, True],
        [True, 5, 3],
        [0],
    ]
    assert said(straight) == said(loaded) == expected


def test_a_body_rests_on_a_grid_until_it_is_dug(tmp_path):
    make = """local g = grids.make("g", {cells = {{0}, {0}, {7}}, legend = {[7] = {solid = true}}})
        world:spawn{Pos = {x = 8, y = 8}, Body = {}, Collider = {circle = 4}}"""
    play = game(tmp_path, make, *[""] * 59, manifest="[physics]\n")
    ball = play.world.first(tw.Body)
    assert ball[tw.Pos].y == pytest.approx(28, abs=0.5)
    play = game(tmp_path, make, *[""] * 59, 'grids.get("g"):set(0, 2, 0)', manifest="[physics]\n")
    play.step(30)
    assert play.world.first(tw.Body)[tw.Pos].y > 60


def test_a_map_s_layer_has_named_values(tmp_path):
    tiles = {"firstgid": 1, "name": "set", "tilewidth": 8, "tileheight": 8, "tilecount": 2}
    tiles |= {"columns": 0, "tiles": [{"id": 0, "type": "brick"}, {"id": 1, "type": "door"}]}
    layer = {"type": "tilelayer", "name": "mid", "width": 3, "height": 1, "data": [0, 1, 0]}
    level = {"type": "map", "orientation": "orthogonal", "width": 3, "height": 1, "tilewidth": 8}
    level |= {"tileheight": 8, "tilesets": [tiles], "layers": [layer]}
    play = game(
        tmp_path,
        """local g = grids.from_map("g", "maps/m", "mid", {legend = {door = "#ff0000"}})
        local p = paths.over(g, {walls = "brick", costs = {door = 4}})
        say(g:text(), #p:find(0, 0, 2, 0))
        g:set(1, 0, "door")
        say(g:get(1, 0), g:value_of("brick"), p:flow(2, 0):cost(0, 0))""",
        files={"maps/m.tmj": json.dumps(level)},
    )
    assert said(play) == [["0 1 0", 0], [2, 1, 5]]


def test_ui_grid_draws_what_screen_grid_does(tmp_path):
    play = game(
        tmp_path,
        'grids.make("g", {cells = {{1, 0}, {2, 1}}, legend = {"#ff0000", {color = "blue"}}})',
        render="""ui:grid(grids.get("g"), 5, 6)
        ui:blend("add", function()
          ui:grid("ab", 1, 2, {cell_size = 3, legend = {b = "#00ff00"}})
        end)""",
    )
    screen = play.game.screen(play.world)
    screen.grid(tw.grids.get(play.world, "g"), (5, 6))
    with screen.blend("add"):
        screen.grid(tw.Grid.of("ab"), (1, 2), 3, {"b": "#00ff00"})
    assert play.shapes() == screen.shapes and len(screen.shapes) == 4


def test_paths_answer_as_python_s_and_see_the_edits_of_the_tick(tmp_path):
    play = game(
        tmp_path,
        f'grids.make("g", {{cells = {MAZE}, cell_size = 10, at = {{5, 5}}}})',
        """local f, at = p:flow_to(70, 12), {x = {8, 50, -3}, y = {8, 44, 0}}
        say(p:is_open(3, 4), f:cost(0, 0) < math.huge)
        g:set(3, 4, "#")
        say(p:is_open(3, 4), f:cost(0, 0) < math.huge, #p:find(0, 0, 7, 0), p:regions()[2])
        g:set(3, 1, ".")
        say(p:find(0, 0, 7, 2), p:find(0, 4, 4, 0, {smooth = true}), p:reachable(4, 1, 3))
        say(p:visible(2, 1, 3), p:line(0, 0, 5, 2), p:sees(0, 0, 7, 0), {p:cell(4, 26)})
        say(p:sees_many({x = 2, y = 1}, {{x = 4, y = 1}, {x = 4, y = 4}}), {p:center(1, 2)})
        say({p:slide(8, 8, 90, 3, 2)}, {p:slide_many(at, {x = 40, y = 0}, {1, 2, 3})})
        say({f:direction(8, 8)}, {f:directions(at)}, f:distance(8, 8), f:distances(at))
        say({p:flow({{0, 0}, {7, 4}}):step(4, 0)}, f:cost(2, 3), f:cost(-1, 0), f:cost(8, 0))
        say(paths.over(g, {open = "~", ways = 4}):region(5, 1))""",
        top='local g = grids.get("g") local p = paths.over(g, {walls = "#", costs = {["~"] = 3}})',
    )
    grid = tw.grids.get(play.world, "g")
    paths, at = tw.Paths(grid, walls="#", costs={"~": 3}), ([8, 50, -3], [8, 44, 0])
    flow, lists = paths.flow_to((70, 12)), lambda arrays: [array.tolist() for array in arrays]
    reached = [
        {"x": x, "y": y, "cost": cost} for (x, y), cost in paths.reachable((4, 1), 3).items()
    ]
    east = [(x, y) for y in range(5) for x in range(4, 8) if (x, y) != (4, 3)]
    assert said(play) == [
        [True, True],
        [False, False, 0, plain(east)],
        [plain(paths.find((0, 0), (7, 2))), plain(paths.find((0, 4), (4, 0), smooth=True)),
         reached],
        [plain(paths.visible((2, 1), 3)), plain(paths.line((0, 0), (5, 2))), False, [-1, 2]],
        [[True, False], [20, 30]],
        [[*paths.slide((8, 8), (90, 3), 2)], lists(paths.slide_many(at, (40, 0), [1, 2, 3]))],
        [[*flow.direction((8, 8))], lists(flow.directions(at)), flow.distance((8, 8)),
         flow.distances(at).tolist()],
        [[*paths.flow([(0, 0), (7, 4)]).step((4, 0))], flow.cost((2, 3)), math.inf, math.inf],
        [plain(grid.find("~"))],
    ]  # fmt: skip


def test_steering_is_the_python_page_s_hunt(tmp_path):
    spawn = """for i = 1, 30 do world:spawn{Pos = {x = 20 + i, y = 20}, Foe = {speed = 60 + i}} end
        world:spawn{Pos = {x = 60, y = 60}, Foe = {}, Calm = {}}"""
    steer = """f:steer("Foe", {speed = "Foe.speed", separation = 12, radius = 4,
        distance = "Foe.to_go", without = "Calm"})"""
    top = (
        f'local f = paths.over({MAZE}, {{costs = {{["~"] = 3}}, cell_size = 40}}):flow_to(260, 20)'
    )
    play = game(tmp_path, spawn, *[steer] * 100, top=top)
    paths = tw.Paths(json.loads(MAZE), costs={"~": 3}, cell_size=40)
    flow, step = paths.flow_to((260, 20)), np.arange(61, 91) * play.world.dt
    at = np.arange(21, 51, dtype="f"), np.full(30, 20, "f")
    for _ in range(100):
        moves = (np.array(flow.directions(at)) + tw.near.separation(at, 12)) * step
        at = tuple(np.array(paths.slide_many(at, tuple(moves), 4), "f"))
    foe, calm = (play.game.type_named(name) for name in ("Foe", "Calm"))
    pos, foes = play.world.query(tw.Pos, foe, without=[calm])
    assert np.array_equal((pos.x, pos.y), at) and at[1].min() > 60
    assert np.allclose(foes.to_go, flow.distances(at))
    assert play.world.first(calm)[tw.Pos].x == 60


def test_separating_moves_or_sets_a_velocity(tmp_path):
    play = game(
        tmp_path,
        "for i = 1, 2 do state[i] = world:spawn{Pos = {x = 5 * i}, Motion = {}} end",
        'near.separate("Motion", 10, {speed = 60, velocity = "Motion"})',
        """say(state[1]:get("Motion").vx, state[1]:get("Pos").x)
        near.separate("Motion", 10, {speed = 60})""",
        'say(state[2]:get("Pos").x)',
    )
    assert said(play) == [[pytest.approx(-30), 5], [pytest.approx(10.5)]]


def test_neighbours_count_what_the_script_has_just_done(tmp_path):
    play = game(
        tmp_path,
        "for i = 1, 5 do state[i] = world:spawn{Pos = {x = 10 * i}, Foe = {lives = i}} end",
        """local function lives(list)
          local found = {}
          for i, e in ipairs(list) do found[i] = e:get("Foe").lives end
          return found
        end
        say(lives(near.entities(state[3], 10, "Foe")))
        state[2]:destroy()
        state[5]:set_position(31, 0)
        state[4]:add("Calm")
        world:spawn{Pos = {x = 27}, Foe = {lives = 6}}
        say(lives(near.entities(state[3], 10, "Foe")))
        say(lives(near.entities({x = 40, y = 0}, 12, {"Foe", without = "Calm"})))
        say(lives{near.closest({x = 0, y = 0})}, near.closest(state[1], "Foe", 5) == nil)
        for _, pair in ipairs(near.entity_pairs("Foe", "Foe", 3)) do say(lives(pair)) end
        for _, pair in ipairs(near.closest_pairs("Calm", "Foe")) do say(lives(pair)) end""",
    )
    assert said(play) == [
        [[2, 4]],
        [[5, 6, 4]],
        [[5, 3]],
        [[1], True],
        [[3, 5]],
        [[3, 6]],
        [[4, 5]],
    ]


def test_a_frozen_scene_is_neither_near_nor_steered_and_a_grid_ends_with_its_scene(tmp_path):
    spawn = "for i = 1, 2 do game[#game + 1] = world:spawn{Pos = {x = i}, Foe = {}} end"
    over = f"""return {{
        init = function() {spawn} grids.make("top", {{cells = "x"}}) end,
        update = function()
          game[1]:set_position(0, 0)
          world:emit("said", {{values = {{#near.entities({{x = 0, y = 0}}, 50), grids.names()}}}})
          near.separate("Foe", 10, {{speed = 60}})
          if world:tick() == 4 then scene.pop() end
        end,
    }}"""
    first = f'{spawn} grids.make("under", {{cells = "x"}}) scene.push("over")'
    last = 'say(game[2]:get("Pos").x, grids.names())'
    play = game(tmp_path, first, "", "", "", "", last, files={"scenes/over.lua": over})
    assert said(play) == [*[[2, ["top", "under"]]] * 3, [2, ["under"]]]


def test_points_answer_as_python_s_from_1(tmp_path):
    play = game(
        tmp_path,
        """local a, b = {x = {}, y = {}}, {{x = 3, y = 3}, {x = 40, y = 9}}
        for i = 1, 300 do a.x[i], a.y[i] = i * 7 % 50, i * 11 % 47 end
        say(near.pairs(a, 2)) say(near.overlaps(a, 1, b, {2, 5})) say(near.counts(a, 4, b))
        say(near.nearest(a, b, 9)) say(near.nearest_k(b, 3, a)) say(near.separation(a, 5, 0.5))
        local flock = near.flock(a, a, 4)
        say(flock.neighbors, flock.to_center_x, flock.to_center_y, flock.vx, flock.vy)
        say(near.pairs({}, 1))""",
    )
    a, b = [(i * 7 % 50, i * 11 % 47) for i in range(1, 301)], [(3, 3), (40, 9)]
    near = tw.near
    answers = [
        (near.pairs(a, 2), 2), (near.overlaps(a, 1, b, [2, 5]), 2), ([near.counts(a, 4, b)], 0),
        (near.nearest(a, b, radius=9), 1), (near.nearest_k(b, 3, a), 1),
        (near.separation(a, 5, limit=0.5), 0), (near.flock(a, a, 4), 0), (near.pairs([], 1), 2),
    ]  # fmt: skip
    assert said(play) == [
        [(array + (at < indices)).tolist() for at, array in enumerate(arrays)]
        for arrays, indices in answers
    ]


MISTAKES = {
    'g:set(2, 0, "#")': "outside the grid 'g', which is 2 by 1",
    "g:set(0, 0, 1)": "must be one character, not 1",
    "g:get(0.5, 0)": "must be a whole number",
    "g.get(0, 0)": "with a colon",
    "g:sett()": "Did you mean 'set'",
    "local _ = g[1]": "not a list",
    "rawset(g, 'a', 1)": "no fields",
    'grids.get("gg"):get(0, 0)': "Did you mean 'g'",
    'grids.make("a", {size = {1e6, 1e6}})': "a side|whole number",
    'grids.make("a", {cells = {{1}, {1, 2}}})': "equal length",
    'grids.make("a.b", {cells = "x"})': "no dot",
    'grids.make("a", {cells = ("x"):rep(2^21)})': "at most",
    'grids.from_map("a", "none", "x")': "no map",
    'g:change{legend = {x = {soild = true}}}': "Did you mean 'solid'",
    "g:paste{{1.5}}": "cannot hold",
    "undo.history{state}": "a path in quotes",
    'undo.history{"state.a.b"}:mark()': "no table that holds",
    'undo.history({g}, {steps_max = 0}):mark()': "steps_max",
    "paths.over(g, {wall = 1})": "Did you mean 'walls'",
    "paths.over(g, {walls = 1}):find(0, 0, 1, 0)": "holds characters",
    'paths.over(g, {costs = {x = 0}}):find(0, 0, 1, 0)': "A cost is from",
    'paths.over(g):flow(0, 0):steer("Foe", {speed = "Foe.sped"})': "Did you mean 'speed'",
    'paths.over(g):flow(0, 0):steer("Foe", {speed = 1, distance = "Foe.lives"})': "a float",
    'near.separate("Foe", 3, {})': "the speed must be",
    'near.closest({x = 0, y = 0}, "Foee")': "Did you mean 'Foe'",
    "near.pairs({x = {1}, y = {}}, 1)": "as many",
}  # fmt: skip


def test_a_mistake_is_raised_at_its_line_and_changes_nothing(tmp_path):
    tries = "".join(f"say(select(2, pcall(function() {each} end)))\n" for each in MISTAKES)
    start = 'local g = grids.make("g", {cells = "xx"}) g:set(0, 0, "y")\n'
    play = game(tmp_path, f"{start}{tries} say(g:count('y'), grids.names())")
    *messages, last = said(play)
    for line, ([message], cause) in enumerate(zip(messages, MISTAKES.values(), strict=True), 3):
        assert re.search(f"(?s)main.lua:{line}: .*({cause})", message), message
    assert last == [1, ["g"]] and str(tw.grids.get(play.world, "g")) == "yx"
    assert not any(outcome.refused for outcome in play.world.journal.last.outcomes)


@pytest.mark.parametrize("change", ['g:set(0, 0, "y")', 'g:fill("y")', "undo.history{g}:undo()"])
def test_render_changes_no_grid(tmp_path, change):
    play = game(
        tmp_path, 'grids.make("g", {cells = "x"})', render=f'local g = grids.get("g") {change}'
    )
    with pytest.raises(GameFault, match="in render"):
        play.shapes()


def test_only_scripts_that_use_compiled_code_load_it():
    assert _lua_packages_in(
        b"local p = paths.over(g) p:flow(1, 1):steer('A', {separation = 3})"
    ) == ["paths", "near"]
    assert _lua_packages_in(b"near.closest(e)") == ["near"]
    assert _lua_packages_in(b"-- near.closest(e)\nstate.near.x = linear.y .. 'It is near.'") == []


@pytest.mark.parametrize(("page", "text"), [("grids", "1 dug"), ("paths", "0 left")])
def test_the_page_s_program(tmp_path, page, text):
    (tmp_path / "scenes").mkdir()
    (tmp_path / "scenes/main.lua").write_text(snippets(page, "lua")[0])
    buttons = '[buttons]\ndig = { keys = "space" }\nundo = { keys = "z" }\n'
    (tmp_path / "game.toml").write_text(MANIFEST + buttons)
    play = tw.Playtest(tmp_path)
    for key in ("dig", "dig", "undo"):
        play.press(key)
        play.step()
    play.until(lambda: text in play.texts(), seconds=20)


def test_paths_that_were_just_asked_about_see_the_next_edit_and_the_next_tick(tmp_path):
    look = "say(ways:sees(0, 0, 2, 0), ways:sees(0, 0, 2, 0)) "
    make = 'grids.make("row", {cells = "..."}) '
    top = 'local row = grids.get("row") local ways = paths.over(row, {walls = "#"})'
    ticks = (make, f'{look} row:set(1, 0, "#") {look}', f'{look} row:set(1, 0, ".")', look)
    seen = [event["values"] for event in game(tmp_path, *ticks, top=top).events("said")]
    assert seen == [[True] * 2, [False] * 2, [False] * 2, [True] * 2]
