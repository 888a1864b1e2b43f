import os
import subprocess
import sys
from pathlib import Path

import pytest
from lupa.lua54 import LuaRuntime
from script.rig import Rig, evaluate, scene

from tickwork.messages.errors import ContentError, GameFault


def test_nothing_outside_the_list_is_there():
    names = (
        "io os debug package python load loadfile dofile collectgarbage warn string.dump ('').dump"
    )
    present = ", ".join(f"{name} ~= nil" for name in names.split())
    assert evaluate(f"{{{present}}}") == [False] * len(names.split())


@pytest.mark.parametrize(
    "code",
    [
        "string.upper = print",
        "rawset(math, 'pi', 3)",
        "world.spawn = nil",
        "table.insert(table, 1)",
        "setmetatable(string, {})",
        "getmetatable('').__index = {}",
        "getmetatable(ui).kept = 1",
        "getmetatable(_G).kept = 1",
        "rawset(world:spawn{}, 'kept', 1)",
        "setmetatable(world:spawn{}, {})",
        "setmetatable({}, {__mode = 'k'})",
        "setmetatable({}, {__gc = print})",
        "local _ = ('%5p'):format({})",
        "math.randomseed(1)",
        "for _ in pairs({[{}] = 1, [{}] = 2}) do end",
    ],
)
def test_refused_with_the_line(code):
    with pytest.raises(GameFault, match=r"^scenes/main\.lua:2: "):
        Rig(scene(code)).tick()


def test_a_table_cannot_be_made_weak_later():
    with pytest.raises(GameFault, match="__mode"):
        Rig(scene("local meta = {} setmetatable({}, meta) meta.__mode = 'v'")).tick()


VANDAL = """
from lupa.lua54 import LuaRuntime
from script.rig import Rig, scene
from tickwork.messages.errors import ContentError
vandal = "pcall(function() string.upper = string.lower end) pcall(rawset, string, 'upper', print)"
Rig(scene("print(('a'):upper(), string.upper('b'))"), {"scripts/vandal.lua": vandal}).tick()
try:
    Rig(LuaRuntime(encoding=None).eval("string.dump(load('return {}'))"))
except ContentError as error:
    print(error)
"""


def test_a_vandal_and_a_binary_chunk_in_their_own_process():
    environment = os.environ | {"PYTHONPATH": str(Path(__file__).parents[1])}
    done = subprocess.run(
        [sys.executable, "-c", VANDAL], env=environment, capture_output=True, text=True, check=True
    )
    assert done.stderr == "[tick 1] A\tB\n"
    assert done.stdout.startswith("scenes/main.lua: attempt to load a binary chunk")


def test_a_binary_module_is_refused():
    chunk = LuaRuntime(encoding=None).eval("string.dump(load('return 1'))")
    with pytest.raises(ContentError, match=r"^scripts/fast\.lua: .*binary"):
        Rig(scene(), {"scripts/fast.lua": chunk})


@pytest.mark.parametrize(
    ("top", "code", "variable"),
    [
        ("", "score = 1", "score"),
        ("", "rawset(_G, 'score', 1)", "score"),
        ("local count = 0", "count = count + 1", "count"),
        ("local count = 0", "count = 0.0", "count"),
        ("local cache", "local function later() cache = {} end later()", "cache"),
        ("local text = '" + "x" * 300 + "'", "local _ = 1.5 + 1e99 text = 'y'", "text"),
        ("", "main.count = 1", r"main\.count"),
        ("local foes = {bat = {hp = 1}}", "foes.bat.hp = 0", r"foes\.bat\.hp"),
        ("local list = {}", "table.insert(list, 1)", r"list\[1\]"),
        ("local list = {2, 1}", "table.sort(list)", r"list\[1\]"),
        ("local o = setmetatable({}, {})", "getmetatable(o).n = 1", r"o\.metatable\.n"),
        ("local set = {[{}] = true}", "next(set).n = 1", r"set\[\?\]\.n"),
    ],
)
def test_hidden_state_is_stopped_at_its_first_change(top, code, variable):
    with pytest.raises(GameFault, match=f"^scenes/main.lua:2: .*`{variable}`.*`game` or `state`"):
        Rig(scene(code, top=top)).tick()


def test_hidden_state_in_a_module_names_the_module():
    counter = "local n = 0\n" + "\n" * 200 + "return function() n = n + 1 end"
    rig = Rig(scene("require('lib.counter')()"), {"scripts/lib/counter.lua": counter})
    with pytest.raises(GameFault, match=r"^scripts/lib/counter\.lua:202: .*`n`"):
        rig.tick()


def test_render_cannot_change_a_local():
    rig = Rig(scene("world:emit('n', {n = n})", top="local n = 0", render="n = n + 1"))
    rig.tick()
    with pytest.raises(GameFault, match="`n`"):
        rig.draw()
    assert rig.orders()[0].data == {"n": 0}


@pytest.mark.parametrize(
    "held", ["coroutine.create(print)", "coroutine.wrap(print)", "('ab'):gmatch('.')", "pairs({})"]
)
def test_a_file_cannot_hold_something_half_run(held):
    with pytest.raises(GameFault, match=r"scenes/main\.lua: `step` is a coroutine or an iterator"):
        Rig(scene("step()", top=f"local step = {held}"))


@pytest.mark.parametrize("top", ["local g = game", "math.random()", "world:count('Pos')"])
def test_there_is_no_world_while_loading(top):
    with pytest.raises(GameFault, match=r"^scenes/main\.lua:1: .*while a file loads"):
        Rig(scene(top=top))


def test_constants_and_classes_still_work():
    top = """local Base = {} Base.__index = Base function Base:kind() return 'base' end
        local Vec = setmetatable({}, Base) Vec.__index = Vec
        local function vec(x) return setmetatable({x = x}, Vec) end
        local ONE, LIST, upper, n = vec(1), {3, 4}, string.upper, 0
        function Vec.__add(a, b) return vec(a.x + b.x) end
        local function bump() n = n + 1 return n end
        local IDS = setmetatable({bump(), bump()}, {__index = function(t) return #t end})
        main.bump = bump"""
    expression = """{(ONE + ONE).x, (vec(2) + ONE):kind(), ONE:kind(), getmetatable(vec(0)) == Vec,
        getmetatable(ONE) == Vec, table.concat(LIST), upper('a'), IDS.other, n}"""
    assert evaluate(expression, top=top) == [2, "base", "base", True, True, "34", "A", 2, 2]


def test_coroutines_work_within_a_tick():
    setup = "local step = coroutine.wrap(function(a) return coroutine.yield(a + 1) * 2 end)"
    assert evaluate("{step(1), step(5)}", setup) == [2, 10]


RUNAWAYS = [
    "while true do end",
    "while true do pcall(function() while true do end end) end",
    "while true do xpcall(function() while true do end end, function() while true do end end) end",
    "while true do coroutine.resume(coroutine.create(function() while true do end end)) end",
    "while true do pcall(coroutine.wrap(function() while true do end end)) end",
    "while true do table.sort({3, 2, 1}) end",
]


@pytest.mark.parametrize("code", RUNAWAYS)
def test_a_runaway_is_named_inline(code):
    with pytest.raises(GameFault, match=r"^scenes/main\.lua:2: still running"):
        Rig(scene(code), inline=True).impatient().tick()


def test_a_process_hooks_only_when_asked_again():
    rig = Rig(scene("for _ = 1, 1e5 do end while world:tick() == 2 do end")).impatient()
    rig.draw()
    beats = rig.beats
    rig.tick()
    assert rig.beats == beats
    with pytest.raises(GameFault, match=r"^scenes/main\.lua:2: still running"):
        rig.tick(attempt=1)
    assert rig.beats > beats


PROCESS = """extends = "server"
[services.script]
placement = "process"
silence_s = 1
options.seconds_max = 0.1
"""


def test_a_long_call_is_named_in_a_real_process(tmp_path):
    (tmp_path / "scenes").mkdir()
    (tmp_path / "scenes/main.lua").write_text(scene("pcall(table.move, {}, 1, 1e15, 2)"))
    (tmp_path / "game.toml").write_text('name = "stuck"\nscene = "main"')
    (tmp_path / "process.toml").write_text(PROCESS)
    command = [Path(sys.executable).with_name("tickwork"), "run", ".", "--profile", "process.toml"]
    done = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True, timeout=60)
    assert done.returncode == 1
    assert "scenes/main.lua:2: still running" in done.stderr


def test_a_runaway_is_named_in_render_and_at_load():
    rig = Rig(scene(render="while true do end")).impatient()
    rig.tick()
    with pytest.raises(GameFault, match=r"^scenes/main\.lua:3: still running"):
        rig.draw()
    with pytest.raises(GameFault, match=r"^scenes/main\.lua:1: still running"):
        Rig(scene(top="while true do end"), options={"seconds_max": 0.5})


@pytest.mark.parametrize(
    "code",
    [
        "pcall(string.rep, 'x', 1 << 27)",
        "xpcall(string.rep, print, 'x', 1 << 27)",
        "coroutine.resume(coroutine.create(string.rep), 'x', 1 << 27)",
        "pcall(function() local t = {} while true do t[#t + 1] = ('x'):rep(1 << 16) end end)",
        "local t = {} while true do t[#t + 1] = {('x'):rep(4000), world:spawn{}} end",
    ],
)
def test_the_memory_cap_cannot_be_caught(code):
    with pytest.raises(GameFault, match=r"^scenes/main\.lua:2: .*64 MB"):
        Rig(scene(code)).tick()


def test_the_hosts_failure_passes_through_pcall():
    rig = Rig(scene("pcall(world.state, world, 'Match')"))
    rig.world.states.clear()
    with pytest.raises(KeyError):
        rig.tick()


def test_an_error_has_file_line_and_stack():
    module = "local m = {}\nfunction m.hurt(foe)\n  foe.hp = 1\nend\nreturn m"
    rig = Rig(scene("require('fight').hurt(nil)"), {"scripts/fight.lua": module})
    with pytest.raises(GameFault) as caught:
        rig.tick()
    assert str(caught.value).splitlines() == [
        "scripts/fight.lua:3: attempt to index a nil value (local 'foe')",
        "Lua stack, innermost first:",
        "  scripts/fight.lua:3: in function 'hurt'",
        "  scenes/main.lua:2: in the function at line 2",
        "  called as update of scenes/main.lua",
    ]


@pytest.mark.parametrize(
    "code",
    ["error({})", "table.sort({1, 'a'})", "local function f() f() end f()", "coroutine.yield()"],
)
def test_every_error_has_a_place(code):
    with pytest.raises(GameFault, match=r"^scenes/main\.lua:2: "):
        Rig(scene(code)).tick()


@pytest.mark.parametrize(
    ("main", "files", "message"),
    [
        ("local x =\n= 1", {}, "^scenes/main.lua:2: "),
        (scene(), {"scenes/later.lua": "if"}, "^scenes/later.lua:1: "),
        ("local main = {}", {}, "must return its table"),
        ("return {update = 3}", {}, "`update` must be a function"),
    ],
)
def test_a_bad_file_is_a_content_error(main, files, message):
    with pytest.raises(ContentError, match=message):
        Rig(main, files)


def test_a_missing_scene_is_a_content_error():
    rig = Rig(scene())
    rig.welcome.game.scene = "mian"
    with pytest.raises(ContentError, match="Did you mean 'main'"):
        rig.restart()


def test_circular_requires_are_named():
    with pytest.raises(GameFault, match=r"^scripts/b\.lua:1: scripts/a\.lua requires itself"):
        Rig(scene(), {"scripts/a.lua": "require 'b'", "scripts/b.lua": "require 'a'"})


def test_a_bom_and_crlf_load():
    source = b"\xef\xbb\xbf" + scene("error([[a\nb]])").replace("\n", "\r\n").encode()
    with pytest.raises(GameFault, match=r"^scenes/main\.lua:2: a\nb"):
        Rig(source).tick()


@pytest.mark.parametrize(
    "code",
    [
        "local function f() return 1 + f() end f()",
        "local function f(a, b, c, d) return 1 + f(a, b, c, d) end pcall(f)",
        "local function f(a, b, c, d) return 1 + f() end coroutine.resume(coroutine.create(f))",
        "local function f() pcall(f) end f()",
        "local function f() coroutine.wrap(f)() end pcall(f)",
        "local t = setmetatable({}, {__index = function(t, k) return t[k] end}) pcall(next, t.x)",
        "local t = setmetatable({}, {__tostring = tostring}) xpcall(tostring, print, t)",
    ],
)
def test_a_stack_overflow_cannot_be_caught(code):
    with pytest.raises(GameFault, match=r"^scenes/main\.lua:2: stack overflow\. Does"):
        Rig(scene(code)).tick()


def test_deep_calls_long_lists_and_a_scripts_own_overflow_are_fine():
    setup = "local function depth(n) return n == 0 and 0 or 1 + depth(n - 1) end"
    values = """{depth(100000), select('#', table.unpack({}, 1, 100000)),
        select(2, pcall(table.unpack, {}, 1, 1e7)), select(2, pcall(error, 'stack overflow'))}"""
    too_many = "scenes/main.lua:3: too many results to unpack"
    assert evaluate(values, setup) == [100000, 100000, too_many, "stack overflow"]


@pytest.mark.parametrize(
    "code",
    [
        "string.rep({})",
        "string.sub('a', {})",
        "('%d'):format(print)",
        "table.concat{{}}",
        "table.sort{{}, {}}",
        "table.insert(nil, 1)",
        "coroutine.create(1)",
        "coroutine.resume(1)",
        "setmetatable({}, 1)",
    ],
)
def test_a_caught_error_has_the_scripts_line_and_no_address(code):
    message = evaluate(f"select(2, pcall(function() {code} end))")
    assert message.startswith("scenes/main.lua:2: ")
    assert not any(word in message for word in ("0x", "engine/", "'?'"))


def test_the_stack_goes_into_a_coroutine():
    top = "local function inner()\nerror{}\nend"
    with pytest.raises(GameFault) as caught:
        Rig(scene("coroutine.wrap(function() inner() end)()", top=top)).tick()
    assert str(caught.value).splitlines()[:3] == [
        "scenes/main.lua:2: error() was called with a table value",
        "Lua stack, innermost first:",
        "  scenes/main.lua:2: in function 'inner'",
    ]


@pytest.mark.parametrize(
    "top",
    [
        "local function counter() local n = 0 return function() n = n + 1 end end "
        "local bump = counter()",
        "local all = {} for i = 1, 2 do local n = i all[i] = function() n = 0 end end "
        "local bump = all[2]",
        "local bump do local n = 0 bump = setmetatable({}, {__call = function() n = 1 end}) end",
        "local n = 0 local function bump() pcall(coroutine.wrap(function() n = 1 end)) end",
    ],
)
def test_a_closure_made_at_load_cannot_hide_state(top):
    with pytest.raises(GameFault, match=r"^scenes/main\.lua:1: .*`n`.*`game` or `state`"):
        Rig(scene("bump()", top=top)).tick()


def test_no_table_of_the_api_takes_a_write():
    setup = """local open, seen = {}, {[game] = true, [state] = true}
        local function visit(t, name)
          if type(t) ~= 'table' or seen[t] then return end
          seen[t] = true
          if pcall(rawset, t, 'kept', 1) then open[#open + 1] = name end
          for key, value in pairs(t) do visit(value, name .. '.' .. key) end
          visit(getmetatable(t), name .. '.metatable')
        end
        visit(_G, '_G')"""
    assert evaluate("table.concat(open, ' ')", setup) == ""


def test_a_whole_float_is_an_integer_key():
    rig = Rig(
        scene(
            "world:emit('keys', {text = #game .. math.type(next(game)) .. game[2]})",
            init="game[2 ^ 1], game[4 / 4] = 'b', 'a'",
        )
    )
    rig.tick()
    rig.restart()
    assert rig.orders()[0].data == {"text": "2integerb"}
