import json
import uuid
import zipfile

import tickwork as tw
from tickwork.ops.cli import main

LUA = {
    "game.toml": 'name = "counter"\nscene = "main"\n',
    "scenes/main.lua": "local main = {}\nfunction main.init() game.count = 0 end\n"
    "function main.update(dt) game.count = game.count + 1 end\nreturn main\n",
}
# Its world holds the name of every frame that it has, so its hash tells which mods it took.
RUNNER = """
import tickwork as tw

game = tw.Game("runner")

class Seen(tw.State):
    names: list[str] = []

@game.start
def start(world: tw.World):
    tw.worldgen.start(world, speed=20000)

@game.system
def look(world: tw.World, seen: Seen):
    seen.names = sorted(frame.name for frame in tw.worldgen.library(world).frames)[:50]

if __name__ == "__main__":
    game.run()
"""


def write(folder, files):
    for path, data in files.items():
        (folder / path).parent.mkdir(parents=True, exist_ok=True)
        (folder / path).write_bytes(data if isinstance(data, bytes) else data.encode())
    return folder


def frame(name):
    key = uuid.UUID(bytes=uuid.uuid5(uuid.NAMESPACE_URL, name).bytes, version=4)
    return json.dumps({"uuid": str(key), "name": name, "difficulty": 1, "obstacles": []})


def runner(folder):
    return write(folder, {"main.py": RUNNER, "worldgen/core/own.wgf.json": frame("own")})


def command(*words):
    return main([str(word) for word in words])


def pack(game, out):
    assert command("pack", game, "--out", out) == 0
    return out


def played(game, ticks=5):
    test = tw.Playtest(game)
    test.step(ticks)
    return test.world.hash()


def members(path):
    with zipfile.ZipFile(path) as archive:
        return {name: archive.read(name) for name in archive.namelist()}
