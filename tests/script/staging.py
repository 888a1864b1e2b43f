"""A folder game from a few lines of Lua, on a real world."""

from textwrap import dedent

import tickwork as tw

_BUTTONS = '[buttons]\nok = { keys = "enter" }\nback = { keys = "escape" }\n[components.Mark]\n'
_SAY = 'local function say(...) world:emit("said", {text = table.concat({...}, " ")}) end '


def staged(folder, *, first="main", toml="", python="", **scenes):
    """In each scene `s` is its table, and `say` emits its words."""
    (folder / "scenes").mkdir(parents=True, exist_ok=True)
    systems = 'systems = ["rules.py"]\n' if python else ""
    manifest = f'name = "staged"\nscene = "{first}"\n{systems}{dedent(toml)}\n{_BUTTONS}'
    (folder / "game.toml").write_text(manifest)
    if python:
        (folder / "rules.py").write_text(f"import tickwork as tw\n{dedent(python)}")
    for name, body in scenes.items():
        (folder / "scenes" / f"{name}.lua").write_text(f"local s = {{}} {_SAY}{body}\nreturn s")
    return folder


def playing(folder, **parts):
    return tw.Playtest(staged(folder, **parts))


def said(play, after=0):
    return [event["text"] for event in play.events("said", after=after)]


def stepped_anew(play, ticks):
    """Each tick is taken by a new script service, from a save."""
    for _ in range(ticks):
        play.load(play.save())
        play.step()
    return play.world.hash()
