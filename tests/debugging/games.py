"""A small game that tests add one function to."""

BASE = """
import sys
import tickwork as tw

game = tw.Game("moth", size=(160, 90))
game.button("flap", keys="space")

class Moth(tw.Component):
    speed: float

class Tally(tw.State):
    flaps: int = 0

class Poke(tw.Order):
    force: int

@game.start
def start(world):
    world.spawn(Moth(2.0), tw.Pos(0, 45), tw.Box(9, 9))

@game.system
def flap(world, tally: Tally):
    tally.flaps += world.input[0].pressed("flap")
"""
MAIN = '\nif __name__ == "__main__":\n    game.run()\n'
QUICK = ("--profile", "server", "--unpaced")


def write(lab, addition):
    return lab.write("moth.py", BASE + addition + MAIN)
