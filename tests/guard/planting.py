"""Small games around a few lines of interest. The line at fault ends in `# here`."""

from textwrap import dedent, indent

import pytest

import tickwork as tw

GAME = """
import tickwork as tw

game = tw.Game("planted")

class Held(tw.State):
    value: object = 0

{top}

@game.start
def start(world: tw.World):
    world.spawn(tw.Pos(1, 2))

@game.system
def think(world: tw.World, held: Held):
    if world.tick == 3:
{body}

if __name__ == "__main__":
    game.run()
"""


def text_of(top, body):
    return GAME.format(top=dedent(top), body=indent(dedent(body), " " * 8))


def marked(text):
    return next(n for n, line in enumerate(text.splitlines(), 1) if line.endswith("# here"))


def planted(folder, top, body="pass"):
    """The game as an ordinary import makes it, with no loader of the engine's."""
    path = folder / "planted.py"
    path.write_text(text_of(top, body))
    namespace = {"__name__": "planted", "__file__": str(path)}
    exec(compile(path.read_text(), str(path), "exec"), namespace)
    return namespace["game"]


def play(game, ticks=5):
    world = game.world()
    for _ in range(ticks):
        world.step(game.autopilot_orders(world) if game.pilot else ())
        game.screen(world)
    return world


def assert_stopped(call, path, *words):
    with pytest.raises(tw.DesyncError) as caught:
        call()
    message = str(caught.value)
    assert message.startswith(f"{path}:{marked(path.read_text())}: "), message
    assert all(word in message for word in words), message
