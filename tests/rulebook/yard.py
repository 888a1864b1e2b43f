"""Small games for the tests of where the rules meet the world."""

import tickwork as tw

HEAD = """
plane 400 by 300
tag Body
pool Health max 10 damage
link team allegiance
pile Bag
event Nudge, Recall, Shove, Ask
command Push
archetype Team {}
archetype Walker {
  tags Body
  after Nudge { step toward point(holder.x + 100, holder.y) by event.amount }
  after Recall { put holder at point(7, 9) }
  after Shove { request Push event.source by event.amount }
}
"""


def game_of(text="", *types, **options):
    game = tw.Game("yard", **options)
    game.declare(*types)
    game.rules(HEAD + text)
    return game


def begun(game, seed=0):
    world = game.world(seed)
    return world, tw.Rules(world)


def make(rules, archetype="Walker", at=(10, 20), **options):
    return rules.create(archetype, at=at, **options).actor


def pos(entity):
    return entity[tw.Pos].x, entity[tw.Pos].y


def place(actor):
    found = tw.Rules(actor.world).place(actor)
    return found and tuple(map(float, found))


def steps(world, count):
    for _ in range(count):
        world.step()


def once(game, function, phase="gameplay"):
    """Call it in a system, on the first tick."""

    @game.system(phase=phase)
    def first(world: tw.World):
        if world.tick == 1:
            function(world, tw.Rules(world))
