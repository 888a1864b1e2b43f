import random

import pytest
from script.rig import Rig, scene
from script.test_operators import agree

from tickwork.messages.errors import GameFault

CLASSES = ["a", "b", ".", "%a", "%s", "%S", "[ab]", "[^a]", "[]a]", "[%]b-c]", "%(", "%.", "]", " "]
OTHERS = ["()", "%b()", "%baa", "%f[a]", "%f[^a%z]", "$", "^"]
# It matches nothing here, but could backtrack so much that the matcher in Lua takes over.
COSTLY = "z?" * 26


def pattern(chance):
    items = [
        chance.choice(CLASSES) + chance.choice(["", "", "*", "+", "-", "?"])
        if chance.random() < 0.8
        else chance.choice(OTHERS)
        for _ in range(chance.randrange(5))
    ]
    if items and chance.random() < 0.5:
        first = chance.randrange(len(items))
        last = chance.randrange(first, len(items))
        items[first] = "(" + items[first]
        items[last] += ")" + chance.choice(["", "", "%1"]) * ("()" not in "".join(items))
    return "".join(items) + chance.choice(["", "", "$"])


@pytest.mark.parametrize("padding", ["", COSTLY], ids=["in C", "in Lua"])
def test_patterns_give_luas_results(padding):
    chance, cases = random.Random(padding), []
    for _ in range(500):
        text = "".join(chance.choices("aaab ().]^$", k=chance.randrange(12)))
        both = f"'{text}', '{chance.choice(['', '', '^'])}{padding}{pattern(chance)}'"
        start = chance.choice(["nil", "nil", 0, 2, -3, 12, -20])
        replacement = chance.choice(["'<%0%%%1>'", "''", "{a = 1, b = false}", "join"])
        cases += [
            f"return string.find({both}, {start})",
            f"return string.match({both}, {start})",
            f"return string.gsub({both}, {replacement}, {chance.choice(['nil', 'nil', 2])})",
            f"return all(string.gmatch({both}, {start}))",
        ]
    agree(
        cases,
        """local function join(...) return '<' .. table.concat({...}, ',') .. '>' end
        local function all(step)
          local found = ''
          for a, b in step do found = found .. join(a, b) end
          return found
        end""",
    )


def test_long_texts_are_searched():
    agree(
        [
            "local n = 0 for line in text:gmatch('(.-)\\n') do n = n + #line end return n",
            "return #text:gsub('%s+$', ''), #text:match('^%s*(.-)%s*$')",
            "return text:find(text:sub(20001, 70000) .. '!', 1, true)",
            "return text:find(text:sub(20001, 70000), 9, true)",
        ],
        "local text = ('a few words\\n'):rep(9000)",
    )


@pytest.mark.parametrize("padding", ["", COSTLY])
@pytest.mark.parametrize("bad", ["(a", "a)", "[a", "a%", "%b(", "%fa", "(a%1)"])
def test_a_malformed_pattern_names_its_line(bad, padding):
    with pytest.raises(GameFault, match=r"^scenes/main\.lua:2: .*(pattern|capture)"):
        Rig(scene(f"string.match('aa', '{padding}{bad}')")).tick()


@pytest.mark.parametrize(
    "code",
    [
        "('a'):rep(300):find('.-.-.-.-.-.-.-b')",
        "('a'):rep(60):match(('a?'):rep(60) .. ('a'):rep(60))",
        "(' '):rep(1e6):gsub('%s+x', '')",
        "for _ in ('('):rep(1e6):gmatch('%b()') do end",
        "('a'):rep(8e6):find(('a'):rep(4e6) .. 'b', 1, true)",
        "table.move({}, 1, 1e15, 2)",
        "table.insert(setmetatable({}, {__len = function() return 1 << 50 end}), 1, 0)",
        "table.concat(setmetatable({}, {__index = function() return '' end}), '', 1, 1e15)",
        "while true do string.rep('', 1e18) end",
    ],
)
def test_one_long_call_is_stopped_and_named_inline(code):
    rig = Rig(scene(f"pcall(function() {code} end)"), inline=True).impatient()
    with pytest.raises(GameFault, match=r"^scenes/main\.lua:2: still running"):
        rig.tick()
