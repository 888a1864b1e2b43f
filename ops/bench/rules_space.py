"""What places, facts and fog cost a crowd of actors that each have an auto."""

from collections.abc import Callable, Iterator
from time import process_time
from timeit import repeat

import tickwork as tw
from tickwork.kernel.systems.extraction import Feed
from tickwork.ops.bench.measure import LimitRow
from tickwork.services.render.painter import subscription

COUNTS = (1_000, 20_000)
CROWD = """
plane 4000 by 4000
pool Health max 10 damage
link team allegiance
archetype Team {}
ability Jab { target actor Guard; cooldown 5; do { deal 1 to target } }
archetype Guard { auto Jab at Guard within 6 where foe(holder, it); CLAUSE }
start {
  let watchers = create Team
  seat watchers as 0
  let guards = create Team
  repeat COUNT { create Guard at point(roll(0, 3000), roll(0, 3000)) with team = guards }
}
"""
ASKING = "fact Lit\nevery 1 { let lit = sum(Guard, fact(Lit, it)) }"


class Light(tw.Component):
    amount: float = 1.0


def crowd(count: int, more: str = "", clause: str = "") -> tw.Game:
    game = tw.Game("crowd")
    game.rules(CROWD.replace("COUNT", str(count)).replace("CLAUSE", clause) + more)
    game.prefab("Guard", tw.Prefab(tw.Box(2, 2), Light()))
    return game


def drift(pos: tw.Columns[tw.Pos]) -> None:
    pos.x += 0.05


def cases(count: int) -> Iterator[tuple[str, Callable[[], object]]]:
    yield "still", crowd(count).world().step
    game = crowd(count)
    game.system(phase="motion")(drift)
    yield "game-moves", game.world().step
    game = crowd(count, clause="every 1 { step toward point(4000, 4000) by 0.05 }")
    yield "rules-move", game.world().step
    column, compiled, python = (crowd(count, ASKING) for _ in range(3))
    column.fact("Lit", column="Light.amount")
    compiled.fact("Lit", compiled=True)(lambda x, y: x > y)
    python.fact("Lit")(lambda world, spot: spot.x > spot.y)
    for name, game in (("column", column), ("compiled", compiled), ("python", python)):
        yield f"fact-{name}", game.world().step
    game = crowd(count, "sight it.x < 1000")
    yield "fog", Feed(game.world(), "render", subscription(game.info())).changes


def rules_space() -> Iterator[LimitRow]:
    for count in COUNTS:
        for name, work in cases(count):
            seconds = min(repeat(work, timer=process_time, number=10, repeat=5)) / 10
            yield LimitRow(f"space-{name}-{count}", round(seconds * 1000, 3))
