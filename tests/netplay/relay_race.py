"""A game for the tests of `join`. Each player runs while they hold `run`, and `stop` ends it."""

import tickwork as tw

game = tw.Game("Relay race", players=2)
game.button("run", keys=["a", "l"])
game.button("stop", keys=["s", "k"])


class Race(tw.State):
    first: int = 0
    second: int = 0


@game.system
def run(world: tw.World, race: Race):
    race.first += world.input[0].held("run")
    race.second += world.input[1].held("run")
    for player in range(2):
        if world.input[player].pressed("stop"):
            tw.net.finish(world, player, "Stopped")


@game.draw
def draw(screen: tw.Screen, world: tw.World):
    screen.text(f"player {screen.player} {tw.controls.bound(world, 'run', screen.player)}", (0, 0))
