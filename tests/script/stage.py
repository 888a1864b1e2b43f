"""Small Lua games on a real world."""

import tickwork as tw

MANIFEST = 'name = "stage"\nscene = "main"\n'
PHYSICS = "[components]\nCoin = {}\nHero = {}\nDoor = {to = {type = 'entity'}}\n[physics]\n"


def write(folder, files):
    for path, data in files.items():
        (folder / path).parent.mkdir(parents=True, exist_ok=True)
        (folder / path).write_bytes(data if isinstance(data, bytes) else data.encode())
    return folder


def lua_game(folder, init="", update="", top="", manifest=PHYSICS, files=()):
    """`top` is line 2 of the scene, `init` line 3 and `update` line 4."""
    main = (
        'local main, say = {}, function(...) world:emit("said", {values = {...}}) end\n'
        f"{top}\nfunction main.init() {init} end\n"
        f"function main.update() local tick = world:tick() {update} end\nreturn main"
    )
    return write(folder, {"game.toml": MANIFEST + manifest, "scenes/main.lua": main} | dict(files))


def play(folder, *parts, ticks=1, **named):
    test = tw.Playtest(lua_game(folder, *parts, **named))
    test.step(ticks)
    return test


def said(test):
    return [event["values"] for event in test.events("said")]
