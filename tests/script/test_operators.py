"""Scripts are rewritten as they load. They must still mean what they do to plain Lua."""

import locale
import random
import shutil
import subprocess
from pathlib import Path

import pytest
from lupa.lua54 import LuaRuntime
from script.rig import Rig, evaluate, scene

from tickwork.messages.errors import GameFault
from tickwork.services import script


def agree(cases, prelude=""):
    """Each case is a function's body. Its results, or its error, must be plain Lua's."""
    calls = "".join(f"try(function(...) {case} end)\n" for case in cases)
    body = f"""local results = {{}} local function try(fn)
        local got = table.pack(pcall(fn, 3, 4))
        for i = 1, got.n do
          got[i] = type(got[i]) == 'table' and 'table' or ('%q'):format(got[i])
        end
        results[#results + 1] = table.concat(got, ' '):gsub('[\\128-\\255]', string.byte)
      end {prelude}
      {calls}"""
    plain = LuaRuntime().execute(f"\n{body} return results", name="@scenes/main.lua")
    ours = evaluate("results", body)
    assert [*zip(cases, ours, strict=True)] == [*zip(cases, plain.values(), strict=True)]


PRELUDE = """local up, none, word, yes = 2, nil, 'ab', true
  local t = {1, 2, n = 4, s = 'x', list = {1, 2, 3}}
  local function two() return 2, 3 end
  local Meta = {__len = function() return 7 end, __pow = function(a, b) return type(a), b end,
    __concat = function(a, b) return type(a) .. type(b) end}
  local object = setmetatable({}, Meta)"""


def test_awkward_source_means_the_same():
    agree(
        [
            "return-2^3,2^-1,2^3^1,-up^2,not up^1,(#word)^3,2^#t,1 ..2,#t..#t",
            "return#t,#word,#object,#t.list,#{two()},#{...},2^two(),2^...,'a'..two(),'a'..(...)",
            "return 0x1p+2^1,1e+1^1,0xe+1^1,.5^3,3.^3,'2'^'3'",
            "return '#^..' .. \"\\\"^\" .. [==[ ]] #a ]==] .. '\\\\' --[[ a ^\n b ]] .. 1 -- #x\n",
            "local a = 2^3 (function() t.z = 1 end)() return a, t.z",
            "local a = #'abc' (t).z = 2 return a, t.z",
            "return object^2.5, 2^object, object..nil, {}..object, 'a'..object..true",
            "local a <const>, b <close> = 3, nil return a^a, a..a",
            "for i = #t, 2^2 do t.last = i .. '' end return t.last",
            "for k, none in ipairs(t) do goto on ::on:: end return #none",
            "repeat local up until #up",
            "local none = #none",
            "local function none() return #none end return none()",
            "function t.list.f(a, ...) return a .. '' end return t.list.f()",
            "function t:g() return self.gone .. '' end return t:g()",
            "if #t == 0 then return elseif #t == 1 then return; else return math.max(#t, 1); end",
            "while #t > 9 do break end return ({[#t] = 2^1, x = #t; #t})[2]",
            "return t.list[#t.list], #t.list[#t], ('x'):rep(#t)",
            "local _ENV = {t = t} return #t",
            "local function f(n) if n == 0 then return 0 end return f(n - 1) end return f(400000)",
            "return #setmetatable({1}, {__index = function() return 1 end})",
            "return 'a\\z\n  b' .. 'c\\\nd' .. none",
            "local x = 1\n\n\nreturn x ^ t.gone",
        ],
        PRELUDE,
    )


def test_errors_name_the_operand_as_lua_does():
    operands = "none mine absent t.gone t['gone'] t[9] t[up+9] (none) t yes nil t.list {} (...)[1]"
    forms = ["{} ^ 3", "3 ^ {}", "'a' .. {}", "{} .. 'a'", "'a' .. {} .. 1", "#{}"]
    cases = [form.format(operand) for form in forms for operand in operands.split()]
    agree([f"local mine return ({case})" for case in cases], PRELUDE)


def test_random_expressions_mean_the_same():
    chance = random.Random(1)

    def expression(depth):
        if depth == 0:
            return chance.choice(["1", "up", "#t", "t.n", "two()", "#word", "..."])
        left, right = expression(depth - 1), expression(chance.randrange(depth))
        operator = chance.choice(["+", "-", "*", "..", "==", "and", "or", "//", "^ 3 *", "^ up +"])
        return chance.choice(["{}", "({})", "- {}", "#({} .. '')"]).format(
            f"{left} {operator} {right}"
        )

    # Whether it fails is compared, but not the words: Lua names a constant that we cannot.
    agree(
        [
            f"local ok, v = pcall(function(...) return {expression(3)} end, 2) "
            "return ok and v == v and tostring(v):sub(1, 9)"
            for _ in range(300)
        ],
        PRELUDE,
    )


def test_large_real_files_survive_rewriting():
    for path in sorted(Path(script.__file__).parent.glob("*.lua"))[::4]:
        body = f"return function(...) {path.read_text()}\nend"
        assert Rig(scene("world:emit(type(require 'big'))"), {"scripts/big.lua": body}).orders()


def test_the_table_functions_are_luas():
    calls = [f"table.remove(l, {at})" for at in ("nil", 0, 1, 3, 4, 5, 2.0)]
    calls += [
        f"table.insert(l, {rest})" for rest in ("9", "nil", "1, 9", "4, 9", "5, 9", "1, 2, 3")
    ]
    calls += ["table.unpack(l)", "table.unpack(l, 0, 4)", "table.concat(l, '-', 2)"]
    calls += ["table.concat(l, '', 1, 4)", "table.remove({})", "table.remove({}, 0)", "rawlen(l)"]
    calls += ["select(-1, table.unpack(l))", "#table.move(l, 1, 3, 2)"]
    calls += [f"table.move(l, 1, 70000, {to})[3]" for to in (0, 2)]
    agree([f"local l = {{1, 2, 3}} return {{{call}}}, {call}, l[1], l[3], l[5]" for call in calls])


def test_a_length_depends_only_on_the_contents():
    setup = """local lengths = {}
        for _ = 1, 300 do
          local keys, up, down, full = {}, {}, {}, {}
          for i = 1, math.random(40) do
            full[i] = 1
            if math.random(5) > 1 then keys[#keys + 1] = i else full[i] = false end
          end
          for i = 1, #full do full[i] = full[i] or nil end
          for i = 1, #keys do up[keys[i]], down[keys[#keys + 1 - i]] = 1, 1 end
          local n = #up
          assert((n == 0 or up[n]) and not up[n + 1], 'no border')
          for _, t in ipairs{down, full} do
            assert(#t == n and rawlen(t) == n and select('#', table.unpack(t)) == n)
            table.insert(t, 'new')
            assert(t[n + 1] == 'new')
          end
        end
        local list = {}
        for i = 1, 5000 do list[i] = i assert(#list == i) end"""
    assert evaluate("#list", setup) == 5000


def test_nan_has_one_spelling():
    uses = """'' .. x, x .. '', table.concat{x}, table.concat({'', ''}, x), tostring(x),
        ('%s'):format(x), ('%f'):format(x), string.rep(x, 1), string.sub(x, 1), string.lower(x),
        ('a'):gsub('a', x), ('a'):gsub('a', {a = x}), string.match(x, '.*')"""
    setup = f"local function spell(x) return {{{uses}}} end"
    assert evaluate("{spell(0 / 0), spell(-(0 / 0))}", setup) == [["nan"] * 13] * 2
    assert evaluate("string.pack('d', 0 / 0) == string.pack('d', -(0 / 0))")


@pytest.mark.parametrize("call", ["world:count('Nothing')", "('%d'):format(1.5)", "math.sin({})"])
def test_a_returned_call_keeps_its_line(call):
    rig = Rig(scene("helper()", top=f"local function helper() return {call} end"))
    with pytest.raises(GameFault, match=r"^scenes/main\.lua:1: "):
        rig.tick()


@pytest.fixture
def backward_locale(tmp_path, monkeypatch):
    """A locale with a decimal comma, where b comes before a."""
    if not shutil.which("localedef"):
        pytest.skip("only glibc can be given a locale")
    letters = "".join(f"<U{code:04X}> /x{code:02x}\n" for code in range(128))
    (tmp_path / "map").write_text(
        f"<code_set_name> ASCII\n<escape_char> /\nCHARMAP\n{letters}END CHARMAP\n"
    )
    (tmp_path / "source").write_text(
        "LC_COLLATE\norder_start forward\n<U0062>\n<U0061>\nUNDEFINED\norder_end\nEND LC_COLLATE\n"
        'LC_NUMERIC\ndecimal_point "<U002C>"\nthousands_sep ""\ngrouping -1\nEND LC_NUMERIC\n'
    )
    command = ["localedef", "-c", "-f", "./map", "-i", "./source", "./backward"]
    subprocess.run(command, cwd=tmp_path, capture_output=True)
    monkeypatch.setenv("LOCPATH", str(tmp_path))
    before = locale.setlocale(locale.LC_ALL)
    for category in (locale.LC_COLLATE, locale.LC_NUMERIC):
        locale.setlocale(category, "backward")
    yield
    monkeypatch.undo()
    locale.setlocale(locale.LC_ALL, before)


def test_the_hosts_locale_does_not_reach_scripts(backward_locale):
    assert [*LuaRuntime().eval("{'a' < 'b', 1.5 .. ''}").values()] == [False, "1,5"]
    assert evaluate("{'a' < 'b', 1.5 .. '', (next{b = 1, a = 1})}") == [True, "1.5", "a"]
    assert locale.strcoll("a", "b") > 0
