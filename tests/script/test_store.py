import struct

import pytest
from script.rig import Rig, evaluate, scene

from tickwork.messages.errors import GameFault
from tickwork.messages.orders import WriteTables
from tickwork.messages.protocol import Changes

ROOT, GAME = 0, 1


def written(reply):
    return next((order.tables for order in reply.orders if type(order) is WriteTables), {})


def test_the_bytes_are_the_documented_ones():
    rig = Rig(
        scene(
            init="""game[1], game[2], game[3], game[4] = 5, -2, 70000, 1 << 40
            game.t, game.f, game.e = game, 1.0, world:spawn{}
            game[true], game[0], game.s = false, '\\0\\xff', ('x'):rep(256)"""
        )
    )
    assert written(rig.tick())[GAME] == b"".join(
        [
            b"\x84\x85\x02\xfe\xff\x03\x70\x11\x01\x00\x04" + struct.pack("<q", 2**40),
            b"\x80\x06\x02\x00\xff",
            b"\x06\x01e\x08" + struct.pack("<Q", 2**32 + 1),
            b"\x06\x01f\x05" + struct.pack("<d", 1.0),
            b"\x06\x01s\x07\x00\x01\x00\x00" + b"x" * 256,
            b"\x06\x01t\x09\x81",
            b"\x01\x00",
        ]
    )


def test_values_and_sharing_survive_a_restart():
    rig = Rig(
        scene(
            """assert(game.a == state.b and game.a.me == game.a and game[game.a] == 'keyed')
            assert(math.type(game.i) == 'integer' and math.type(game.f) == 'float')
            assert(1 / game.zero == -math.huge and game.nan ~= game.nan)
            assert(game.least == math.mininteger and game.raw == '\\0\\xff\\r\\n')
            assert(game.e == world:find('Guard') and game.by[game.e] == 7)
            world:emit('checked')""",
            init="""local t = {} t.me = t game.a, state.b, game[t] = t, t, 'keyed'
            game.i, game.f, game.zero, game.nan = 1.0, 1, 0.0, 0 / 0
            game.i, game.f, game.zero = 1, 1.0, -0.0
            game.least, game.raw = math.mininteger, '\\0\\xff\\r\\n'
            game.e = world:spawn{Guard = {}} game.by = {[game.e] = 7}""",
        )
    )
    rig.tick()
    rig.restart()
    assert [order.name for order in rig.orders()] == ["checked"]


@pytest.mark.parametrize(
    ("setup", "expression", "expected"),
    [
        ("local t = {} game.t = t t.x = 1", "{game.t.x, game.t == t}", [1, True]),
        (
            "game.t = {1, 3} table.insert(game.t, 2, 2) table.insert(game.t, 4)",
            "game.t",
            [1, 2, 3, 4],
        ),
        (
            "game.t = {1, 2, 3}",
            "{table.remove(game.t, 1), table.remove(game.t), #game.t}",
            [1, 3, 1],
        ),
        ("game.t = {3, 1, 2} table.sort(game.t)", "table.concat(game.t, ',')", "1,2,3"),
        (
            "game.t = {4, 5}",
            "{rawlen(game.t), rawget(game.t, 2), table.unpack(game.t)}",
            [2, 5, 4, 5],
        ),
        ("game.t = {1, 2, 3, 4} game.t[2.0] = nil", "#game.t", 1),
        ("game.t = {1, nil, 3, 4} game.t[2] = 2", "#game.t", 4),
        ("game.t = {5, 6} local n = 0 for i, v in ipairs(game.t) do n = n + i * v end", "n", 17),
        (
            "game.t = {a = 1, b = 2} for k in pairs(game.t) do game.t[k] = nil end",
            "next(game.t)",
            None,
        ),
        (
            "local n = 0 game.a, game.b = 1, 2 for k in next, game do game[k], n = nil, n + 1 end",
            "n",
            2,
        ),
        ("local t, n = {a = 1, b = 2}, 0 for _, v in pairs(t) do game.t = t n = n + v end", "n", 3),
        ("rawset(game, 'x', 1)", "{getmetatable(game) == nil, next(game)}", [True, "x", 1]),
    ],
)
def test_ordinary_lua_works_on_stored_tables(setup, expression, expected):
    assert evaluate(expression, setup) == expected


def test_only_tables_that_changed_are_written():
    rig = Rig(
        scene(
            "game.rows[7].n = world:tick() game.rows[8].n = 1 game.rows[8].n = 0",
            init="game.rows = {} for i = 1, 1000 do game.rows[i] = {n = 0} end",
        )
    )
    assert len(written(rig.tick())) > 1000
    assert list(written(rig.tick()).values()) == [b"\x80\x06\x01n\x82"]
    rig.restart()
    assert list(written(rig.tick()).values()) == [b"\x80\x06\x01n\x83"]


def test_an_idle_tick_gives_no_orders():
    rig = Rig(scene())
    rig.tick()
    assert rig.tick().orders == []


def test_churning_tables_does_not_grow_the_world():
    rig = Rig(scene("for _ = 1, 5 do local t = {{}} t.me = t game.t = t end"))
    sizes = []
    for _ in range(300):
        rig.tick()
        sizes.append(len(rig.world.tables))
    assert max(sizes) < 100


def test_dropped_tables_go_even_if_nothing_more_is_made():
    rig = Rig(
        scene(
            "if world:tick() == 2 then game.rows = nil end",
            init="game.x = {} game.x = nil game.rows = {{}, {}, {}}",
        )
    )
    rig.tick()
    before = len(rig.world.tables)
    for _ in range(70):
        rig.tick()
    assert len(rig.world.tables) == before - 4


@pytest.mark.parametrize(
    ("code", "message"),
    [
        ("game.f = print", "a function .*at `f`"),
        ("state.t = {deep = {coroutine.create(print)}}", r"a coroutine .*at `t.deep\[1\]`"),
        ("game[print] = 1", "a function"),
        ("game.t = setmetatable({}, {})", "a table with a metatable"),
        ("setmetatable(game, {})", "a metatable that was made after the files loaded"),
        ("table.insert(game, print)", "a function"),
        ("game.t = {[{}] = 1, [{}] = 2}", "no order"),
        ("game[0 / 0] = 1", "NaN"),
    ],
)
def test_what_cannot_be_stored_names_its_line(code, message):
    with pytest.raises(GameFault, match=f"^scenes/main.lua:2: .*{message}"):
        Rig(scene(code)).tick()


def test_a_caught_refusal_stores_nothing():
    refused = Rig(scene("pcall(function() game.t = {{}, {print}} end) game.u = {}"))
    assert refused.tick() == Rig(scene("game.u = {}")).tick()


def test_storing_a_constant_stores_a_copy():
    value = evaluate(
        "{game.bag.gold, game.bag.keys[1], START.gold, START.keys[1]}",
        "game.bag = START game.bag.gold = 9 game.bag.keys[1] = 'red'",
        top="local START = {gold = 1, keys = {'blue'}}",
    )
    assert value == [9, "red", 1, "blue"]


def test_an_empty_keyframe_begins_the_game_again():
    rig = Rig(scene("game.n = game.n + 1", init="game.n = 0"))
    beginning = Rig(scene()).world
    first = rig.tick()
    rig.tick()
    rig.jump(beginning)
    assert rig.tick() == first
    rig.world = beginning
    rig.keyframe()
    assert rig.tick() == first


@pytest.mark.parametrize(
    ("tables", "message"),
    [
        ({GAME: b"\x80\x06\x09cut"}, "table 1 is damaged"),
        ({GAME: b"\x81\x09\xff"}, "table 127 is missing"),
        ({ROOT: b"\x80\x06\x06format\x89"}, "format 9"),
    ],
)
def test_a_damaged_store_is_refused(tables, message):
    rig = Rig(scene())
    rig.tick()
    rig.changes = Changes(tables=tables)
    with pytest.raises(GameFault, match=message):
        rig.tick()


_EDITS = """
local big, spare = game.big, game.spare
for _ = 1, math.random(world:tick() % 9 == 0 and 200 or 4) do
  local kind, n = math.random(12), math.random(700)
  local key = ({n, #big + 1, #big, -n, n + 0.5, 'k' .. n, n > 350, spare[n % 20 + 1]})[kind]
  local value = ({n, n / 3, 'v' .. n, {}, false})[math.random(6)]
  if key ~= nil then big[key] = value
  elseif kind == 9 then big[spare[n % 20 + 1]], spare[n % 20 + 1] = nil, {}
  elseif kind == 10 then big[next(big)] = world:tick() % 20 > 0 and 1 or nil
  elseif #big > 0 and n % 8 == 0 then table.insert(big, n % #big + 1, table.remove(big, 1)) end
end
"""


@pytest.mark.parametrize("items, keys", [(600, 0), (0, 600), (300, 300)])
def test_a_large_table_has_the_bytes_that_a_new_service_would_give_it(items, keys):
    init = f"""game.big, game.spare = {{}}, {{}}
    for i = 1, 20 do game.spare[i] = {{}} end
    for i = 1, {items} do game.big[i] = i * 99 end
    for i = 1, {keys} do game.big['k' .. i] = i end"""
    kept, anew = Rig(scene(_EDITS, init=init)), Rig(scene(_EDITS, init=init))
    for _ in range(60):
        anew.keyframe()
        assert written(kept.tick()) == written(anew.tick())


@pytest.mark.parametrize("item", ["i", "i == 4 and {} or i", "game"])
def test_an_insert_or_a_removal_is_as_a_write_of_each_item(item):
    init = f"game.list = {{}} for i = 1, 9 do game.list[i] = {item} end"
    start = "local list, at, to = game.list, math.random(9), math.random(9) "
    by_calls = "table.insert(list, to, table.remove(list, at))"
    by_hand = """local moved = list[at]
    for i = at, 9 do list[i] = list[i + 1] end
    for i = 8, to, -1 do list[i + 1] = list[i] end
    list[to] = moved"""
    called, plain = (Rig(scene(start + update, init=init)) for update in (by_calls, by_hand))
    for _ in range(80):
        assert written(called.tick()) == written(plain.tick())


def test_next_finds_the_least_key_of_a_table_that_is_being_emptied():
    setup = """game.open = {b = 1, a = 1, [7] = 1, [2] = 1, [true] = 1}
    local found = {}
    while next(game.open) do
      local key = next(game.open)
      found[#found + 1], game.open[key] = tostring(key), nil
      if key == 'a' then game.open[3] = 1 end
    end"""
    assert evaluate("table.concat(found, ' ')", setup) == "2 7 a 3 b true"
