"""How the mages move, and what is drawn on them. It all comes from the viewer's side."""

from design import COLORS, DRAIN, FIRE, GOLD, ICE, INK, faded

import tickwork as tw

GLOWS = {"Burning": FIRE, "Fury": faded(GOLD, 0.45), "Warded": faded(INK, 0.6), "Dashing": ICE}
# Whose they are.
RINGS = {"Dart": 7, "Shard": 14, "Bomb": 12, "Blaze": 54}
TIDY = ("Waiting", "Dashing", "Thawed", "Mind", "Hesitating", "Wary")


class Gait(tw.Component):
    """Where a mage last stood, and how far it has walked."""

    x: float
    y: float
    walked: float = 0.0


def robe(world: tw.World, mage: tw.Entity) -> None:
    rules, pos = tw.Rules(world), mage[tw.Pos]
    mage[tw.Sprite].image = f"mage_{seat_of(rules, mage)}"
    mage[tw.Sprite].flip_x = pos.x > 480
    mage.add(Gait(pos.x, pos.y))


def sway(world: tw.World) -> None:
    for gait, pos, sprite in world.each(Gait, tw.Pos, tw.Sprite):
        step = tw.math.hypot(pos.x - gait.x, pos.y - gait.y)
        if abs(pos.x - gait.x) > 0.7:
            sprite.flip_x = pos.x < gait.x
        gait.x, gait.y, gait.walked = pos.x, pos.y, gait.walked + step
        sprite.angle = 0.13 * tw.math.sin(gait.walked / 8) if step > 0.3 else 0


def seat_of(view: tw.Rules, actor: tw.Entity) -> int:
    return view.player(view.side(actor) or actor) or 0


def draw(screen: tw.Screen, kit: tw.kit.Kit) -> None:
    view = kit.read.view
    for mark, radius in RINGS.items():
        for thing in view.having(mark):
            with screen.in_world(thing):
                screen.circle((0, 0), radius, COLORS[seat_of(view, thing)], outline=2)
    for mage in view.having("Mage"):
        held = {hold.effect for hold in view.holds(mage)}
        with screen.in_world(mage):
            auras(screen, held, view.now)
            cast = view.running(mage)
            if cast and cast.stage == "channel" and isinstance(cast.target, tw.Entity):
                beam(screen, mage[tw.Pos], cast.target[tw.Pos], view.now)
        kit.pool_bar(mage, "Health", size=(36, 6), color=COLORS[seat_of(view, mage)])
        kit.cast_bar(mage, size=(36, 4), color=DRAIN)
        kit.effects(mage, without=TIDY)


def auras(screen: tw.Screen, held: set[str], now: int) -> None:
    with screen.blend("add"):
        for effect, color in GLOWS.items():
            if effect in held:
                screen.image("glow", (0, 0), 0.55 + 0.06 * tw.math.sin(now / 2), color, "center")
    if "Mirrored" in held:
        screen.circle((0, 0), 27, faded(ICE, 0.2))
        screen.circle((0, 0), 27, INK, outline=2)
    if "Stunned" in held:
        block = [(-19, 21), (-21, -8), (-9, -25), (12, -22), (21, -4), (18, 21)]
        screen.polygon(block, faded(ICE, 0.5))
        screen.polyline(block, INK, width=2, closed=True)


def beam(screen: tw.Screen, start: tw.Pos, end: tw.Pos, now: int) -> None:
    """Two strands, which wind towards the caster."""
    x, y = end.x - start.x, end.y - start.y
    length = max(tw.math.hypot(x, y), 1)
    screen.line((0, 0), (x, y), "#9460d170", width=9)
    for way in (-1, 1):
        swings = [way * 6 / length * tw.math.sin(n * 0.8 + now * 0.5) for n in range(25)]
        points = [(x * n / 24 - y * s, y * n / 24 + x * s) for n, s in enumerate(swings)]
        screen.polyline(points, DRAIN, width=2)
