"""The brawl's rules under a test's own Lua, through the real script service."""

import shutil
from pathlib import Path

import tickwork as tw

BRAWL = Path(__file__).parent / "brawl"
PRELUDE = """
local function say(...) world:emit("said", {values = {...}}) end
local function pair() return rules.global_link("hero"), rules.global_link("villain") end
local function fails(words, body, ...)
  local ok, problem = pcall(body, ...)
  assert(not ok and problem:find(words, 1, true), ok and "it did not fail" or problem)
end
""".replace("\n", " ")


def game(folder, *ticks, render="", callbacks="", files=(), init="rules.begin()", steps=0):
    """The brawl's rules. Each of `ticks` is the Lua of one tick, and the first is on line 2."""
    bodies = "".join(f"function() {body}\nend," for body in ticks)
    source = f"""{PRELUDE}
        local TICKS = {{{bodies}}}
        return {{
          init = function() {init} end,
          update = function() if TICKS[world:tick()] then TICKS[world:tick()]() end end,
          render = function() {render} end, {callbacks}
        }}"""
    shutil.copytree(BRAWL, folder, dirs_exist_ok=True)
    for name, text in {"scenes/main.lua": source, **dict(files)}.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_text(text, "utf-8")
    play = tw.Playtest(folder)
    play.step(steps or len(ticks))
    return play


def said(play):
    return [event["values"] for event in play.events("said")]


def fighters(play):
    rules = tw.Rules(play.world)
    return rules, rules.global_link("hero"), rules.global_link("villain")
