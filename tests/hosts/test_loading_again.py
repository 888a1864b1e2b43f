"""A game that is loaded again, as by `--watch`, lets the last one go."""

import gc
import weakref

import tickwork as tw
from tickwork.kernel.component import fields_of

# Each class has a method, and so holds the module's globals.
GAME = """
import tickwork as tw
game = tw.Game("again")
class Ball(tw.Component):
    x: float = 0
    def method(self): ...
class Rolled(tw.Event):
    far: float
    def method(self): ...
class Rolls(tw.State):
    count: int = 0
    def method(self): ...
@game.start
def start(world: tw.World):
    world.spawn(Ball())
@game.system
def roll(world: tw.World, balls: tw.Columns[Ball], rolls: Rolls):
    balls.x += 1
    for ball in world.each(Ball):
        world.emit(Rolled(ball.x))
    rolls.count += len(world.events(Rolled))
"""


def played(folder):
    (folder / "again.py").write_text(GAME)
    game = tw.load(folder / "again.py")
    world = game.world()
    world.step()
    game.info()
    game.save(world, folder / "again.save")
    return game, world


def test_an_earlier_game_is_freed(tmp_path):
    first = weakref.ref(played(tmp_path)[0])
    played(tmp_path)
    gc.collect()  # its world, for which weak tables hold things
    gc.collect()
    assert first() is None


def test_an_earlier_game_that_is_kept_plays_on(tmp_path):
    game, world = played(tmp_path)
    fields = set(fields_of(game.types["Ball"]))
    _, later = played(tmp_path)
    world.step()
    later.step()
    assert world.hash() == later.hash() and set(fields_of(game.types["Ball"])) == fields
