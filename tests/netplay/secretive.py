"""Two games in which the seed decides all that is hidden from player 0, and nothing else."""

from enum import Enum

import tickwork as tw

EDGE = 500


class Mood(Enum):
    calm = 0
    cross = 1


class Scout(tw.Component):
    player: int
    gold: int = 7
    plan: str = "none"
    mood: Mood = Mood.calm
    quarry: tw.Entity | None = None
    trail: tuple[tw.Entity, ...] = ()
    tint: tuple[float, float] = (0.0, 0.0)


class Purse(tw.Component):
    coins: int


class Marked(tw.Component):
    pass


class Spark(tw.Component):
    until: int


class Board(tw.State):
    round: int = 0
    leader: tw.Entity | None = None
    chronicle: list[int] = []
    answer: int = 0
    hands: dict[int, int] = {}


class Chase(tw.Order):
    quarry: tw.Entity
    bribe: int = 0


def scout_of(world, player):
    return next(each for each, scout in world.each(tw.Entity, Scout) if scout.player == player)


def _lurk(world):
    """Far away, and so unseen, but it takes ids, names and rows in the same tables."""
    x, name = EDGE + 100 + world.random.randint(0, 50), f"lurker{world.random.randint(0, 10**6)}"
    lurker = world.spawn(
        tw.Pos(x, 0), tw.Sprite(name), Spark(world.tick + world.random.randint(1, 9))
    )
    tw.audio.play(world, "step", at=lurker, reach=10**6)
    world.emit("spotted", who=lurker)
    return lurker


def _keep_secrets(world, board):
    lurkers = [_lurk(world) for _ in range(world.random.randint(1, 3))]
    rival = scout_of(world, 1)
    rival[Scout].gold, rival[Scout].plan = (
        world.random.randint(0, 99),
        f"plan {world.random.randint(0, 99)}",
    )
    rival[Scout].quarry, rival[Scout].trail = lurkers[0], (lurkers[-1], rival)
    rival[Purse].coins = board.answer = board.hands[1] = world.random.randint(0, 99)
    board.leader = lurkers[0] if world.tick % 12 < 6 else rival
    world.after(world.random.randint(1, 9) / 60, "fuse", code=board.answer)
    world.emit("whisper", player=1, word=board.answer)
    world.spawn(Purse(board.answer), Spark(world.tick + world.random.randint(1, 9)))
    for spark in [each for each, _, pos in world.each(tw.Entity, Spark, tw.Pos) if pos.x < EDGE]:
        if world.random.randint(0, 1):
            spark.add(Marked())


def _act_in_the_open(world, board):
    tick, own = world.tick, scout_of(world, 0)
    board.round, board.hands[0] = tick // 10, tick
    board.chronicle.append(tick * 1000)
    own[tw.Pos].x, own[Scout].gold, own[Purse].coins = tick * 0.7, tick, 2 * tick
    own[Scout].mood, own[Scout].tint = Mood(tick // 9 % 2), (tick / 3, -tick)
    # The rival walks in and out of sight.
    scout_of(world, 1)[tw.Pos].x = 400 + tick % 20 if tick % 40 < 20 else 600 + board.answer
    for place in range(tick % 4):
        spark = world.spawn(tw.Pos(place, tick), tw.Sprite(f"spark{tick % 7}"), Spark(tick + 8))
        world.emit("spotted", who=spark)
    world.emit("whisper", player=0, word=tick)
    world.play("tick", gain=tick / 1000)


def yard(*also_shared):
    game = tw.Game("yard", players=2, guard=False)
    game.axis("walk", keys=("a", "d"))
    game.owner("Scout.player")
    game.share(Scout, "Board.round", "Board.leader", "Board.chronicle", "spotted", *also_shared)
    game.share("Scout.gold", "Scout.plan", Purse, "Board.hands", "whisper", to="owner")

    @game.sight
    def near(player: int, pos: tw.Read[tw.Pos]):
        return (pos.x < EDGE) | (player == 1)

    @game.start
    def begin(world: tw.World):
        for _ in range(world.random.randint(0, 9)):
            _lurk(world)
        for player in (0, 1):
            scout = world.spawn(tw.Pos(0, player), tw.Circle(5), Scout(player), Purse(0))
            world.spawn(tw.Pos(), tw.Box(2, 2 + player), tw.Child(scout, x=-300))

    @game.system
    def live(world: tw.World, board: Board):
        _keep_secrets(world, board)
        _act_in_the_open(world, board)
        for each, spark in world.each(tw.Entity, Spark):
            if spark.until <= world.tick:
                world.destroy(each)

    @game.order
    def chase(world: tw.World, order: Chase, player: int) -> tw.Entity:
        if order.bribe:
            raise tw.Refusal(f"{order.quarry!r} takes no bribe of {order.bribe}")
        scout_of(world, player)[Scout].quarry = order.quarry
        return order.quarry

    return game


PARLOUR = """
pool Health max 900 damage
pool Wits hidden
stat Guile = 1
link team allegiance
link pawn, accomplice
global host, guest
pile Deck shown to none
pile Hand grants shown to side
pile Shelf
tag Plot
event Schemed

archetype Team {}
archetype Pawn { grants Poke, Scheme, Feint }
archetype Agent { var Life = roll(2, 12); lasts Life; every 2 { step toward point(900, 0) by 1 } }
archetype Spy { hidden; var Life = roll(2, 12); lasts Life }
archetype Mote { lasts 10; every 1 { step toward point(0, 0) by 1.5 } }
archetype Ace { gives Lucky }
archetype Deuce {}
effect Lucky { modify Guile + 1 }
effect Disguised { hidden; var Life = roll(1, 9); lasts Life; stacks separate; modify Guile * 2 }
effect Bruised { var By: actor; lasts 7; stacks separate }
effect Patient { holds Plot until Schemed }
ability Poke {
  target actor Pawn
  windup 4
  do { deal 1 to target; apply Bruised to target with By = holder }
}
ability Feint { hidden; do { gain 1 Wits } }
ability Scheme { tags Plot; takes X; do { gain X Wits } }
sight it.x < 500

start {
  set host = create Team
  repeat roll(0, 9) { create Spy at point(1, 1) }
  set guest = create Team
  seat host as 0
  seat guest as 1
  set host.pawn = create Pawn at point(10, 10) with team = host
  set guest.pawn = create Pawn at point(20, 10) with team = guest
  apply Patient to guest.pawn
  repeat 6 {
    if chance(50%) { create Ace into guest.pawn.Deck } else { create Deuce into guest.pawn.Deck }
    if chance(50%) { create Ace into host.pawn.Deck } else { create Deuce into host.pawn.Deck }
  }
  create Ace into host.pawn.Hand
  create Deuce into guest.pawn.Shelf
}

every 1 {
  repeat roll(1, 2) {
    set guest.pawn.accomplice = create Agent at point(roll(600, 800), 0) with team = guest
  }
  if chance(50%) { create Spy at point(roll(0, 99), 5) with team = guest }
  if chance(50%) { apply Disguised to guest.pawn }
  gain roll(0, 9) Wits on guest.pawn
  shuffle guest.pawn.Deck
  shuffle host.pawn.Deck
}
every 5 {
  create Mote at point(300, 40) with team = guest
  gain 1 Wits on host.pawn
}
every 25 { draw 1 from guest.pawn.Deck to guest.pawn.Hand }
"""


def parlour(text=PARLOUR):
    game = tw.Game("parlour", players=3, guard=False)
    game.rules(text)
    game.prefab("Pawn", tw.Prefab(tw.Circle(4)))

    @game.system
    def plot(world: tw.World, rules: tw.Rules):
        own, foe = (rules.link(rules.seated(player), "pawn") for player in (0, 1))
        if not rules.running(foe):
            for _ in range(world.random.randint(0, 2)):
                rules.activate(foe, "Feint")
        if world.tick % 10 == 2:
            rules.activate(foe, "Poke", own)
        if world.tick == 49:
            rules.activate(foe, "Scheme", x=world.random.randint(1, 99))

    return game
