"""What only an online match needs: a menu for each player, and a bot for whoever has left."""

from dataclasses import field

import tickwork as tw

plugin = tw.Plugin()


class Aside(tw.State):
    """The players who have their menu open."""

    players: list[int] = field(default_factory=list)


class Resume(tw.Order):
    pass


plugin.share(Aside)


@plugin.system(predicted=True)
def step_aside(world: tw.World, aside: Aside) -> None:
    for player in tw.net.players(world) if tw.net.is_online(world) else ():
        if world.input[player].pressed("pause"):
            aside.players = sorted({*aside.players} ^ {player})


@plugin.order(predicted=True)
def resume(order: Resume, aside: Aside, player: int) -> None:
    aside.players = [each for each in aside.players if each != player]


@plugin.system
def stand_in(world: tw.World, rules: tw.Rules) -> None:
    for left in world.events(tw.net.Left):
        resume(Resume(), world[Aside], left.player)
        if (side := rules.seated(left.player)) and not rules.has(side, "Bot"):
            rules.apply(side, "Bot")
    for joined in world.events(tw.net.Joined):
        if (side := rules.seated(joined.player)) and rules.has(side, "Bot"):
            rules.remove(side, "Bot")
            if (mage := rules.link(side, "champion")) and rules.exists(mage):
                rules.remove(mage, "Mind")
