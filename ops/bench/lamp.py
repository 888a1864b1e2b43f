"""A game whose picture answers a key at once: A lights a corner, and B also moves all the rest."""

import tickwork as tw

game = tw.Game("lamp", size=(640, 360))
game.button("corner", keys="a")
game.button("whole", keys="b")


class Lamp(tw.State):
    corner: bool = False
    whole: bool = False


@game.system
def switch(world: tw.World, lamp: Lamp) -> None:
    lamp.corner, lamp.whole = world.input[0].held("corner"), world.input[0].held("whole")


@game.draw
def show(screen: tw.Screen, lamp: Lamp) -> None:
    for row in range(18):
        screen.text("Every tile has something to encode. " * 4, (-7 * lamp.whole, 20 * row))
    screen.rect((0, 0), (16, 16), "white" if lamp.corner or lamp.whole else "black")
