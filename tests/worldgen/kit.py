"""Games made of WorldGen files, and runs of them."""

import json

import tickwork as tw

MAIN = 'import tickwork as tw\n\ngame = tw.Game("canyon")\n'


def uuid(number):
    return f"{number:08x}-abcd-4000-8000-000000000000"


def frame(number, **more):
    return {"uuid": uuid(number), "name": f"f{number}", "difficulty": 1, "obstacles": []} | more


def level(name, *numbers, **more):
    return {"uuid": f"level-{name}", "name": name, "frames": [uuid(n) for n in numbers]} | more


def enemy(tag, x, delay=0):
    return {"tag": tag, "position": {"x": x, "y": 5}, "spawn_delay": delay}


def write(folder, files):
    for path, given in files.items():
        (folder / path).parent.mkdir(parents=True, exist_ok=True)
        text = json.dumps(given) if isinstance(given, dict) else given
        (folder / path).write_bytes(text if isinstance(text, bytes) else text.encode())


def game_of(folder, *defined, files=None, main=MAIN):
    """`defined` are the game's own frames and levels."""
    own = {
        f"worldgen/levels/{each['name']}.level.json"
        if "frames" in each
        else f"worldgen/core/{each['name']}.wgf.json": each
        for each in defined
    }
    write(folder, {"main.py": main, **own, **(files or {})})
    return tw.load(folder)


def run(world, ticks):
    """Each event, after its tick."""
    told = []
    for _ in range(ticks):
        world.step()
        told += [(world.tick, event) for event in tw.worldgen.events(world)]
    return told


def of_kind(told, kind):
    return [(tick, event) for tick, event in told if isinstance(event, kind)]


def names(told):
    return [event.name for _, event in of_kind(told, tw.worldgen.FrameStart)]
