"""What is drawn over the fight."""

import design
from design import FAINT, GOLD, HEIGHT, INK, MINT, PIXEL, ROSE, SKY, WIDTH
from enemies import boss_phase
from ships import Crew, Ship
from things import Run, Thing

import tickwork as tw

rules = tw.Plugin()


def bar(screen: tw.Screen, left: float, top: float, width: float, share: float, color: str) -> None:
    screen.rect((left - 4, top - 4), (width + 8, 28), "#2a2e4fd0", radius=8)
    screen.rect((left, top), (width * max(0, share), 20), color, radius=5)


@rules.draw
def ships(screen: tw.Screen, world: tw.World, run: Run, crew: Crew) -> None:
    screen.rect((0, 0), (WIDTH, 76), "#05060f90")
    online = tw.net.is_online(world)
    for entity, ship in world.each(tw.Entity, Ship):
        left = WIDTH - 400 if ship.player else 40
        color = ROSE if ship.health <= 30 else (SKY, GOLD)[ship.player]
        bar(screen, left, 30, 360, ship.health / design.HEALTH, color)
        shield, rapid = ship.shield_until - run.ticks, ship.rapid_until - run.ticks
        powers = ["spread"] * ship.spread + ["rapid"] * (rapid > 0) + ["shield"] * (shield > 0)
        for number, power in enumerate(powers):
            screen.image(f"powers/{power}", (left + 40 * number, 84), scale=2)
        with screen.in_world(entity), screen.blend("add"):
            flame = (60 + 14 * (run.ticks // 2 % 3), 20)
            screen.image("bolt", (-48, 0), anchor="right", size=flame)
            if shield > 90 or (shield > 0 and shield % 16 > 5):
                screen.image("bubble", (0, 0), anchor="center", scale=PIXEL)
        if online:
            with screen.in_world(entity):
                screen.text(tw.net.name(world, ship.player), (0, -88), 28, color, "center")
        if run.ticks < ship.mercy_until and (not online or ship.player == screen.net.player):
            glow = 2 * (ship.mercy_until - run.ticks)
            screen.rect((0, 0), (WIDTH, HEIGHT), (255, 60, 90, glow), outline=28)
    if crew.players == 1 and run.spares:
        screen.text("Player 2: Enter or A to join", (WIDTH - 40, 40), 28, FAINT, "right")
    elif screen.net.player in crew.waiting and run.spares:
        screen.text("Fire to take a ship", (WIDTH / 2, HEIGHT / 2), 48, INK, "center")


@rules.draw
def progress(screen: tw.Screen, run: Run) -> None:
    screen.text(f"{run.score:,}", (WIDTH / 2, 40), 52, INK, "center")
    screen.image("ship_0", (440, 40), anchor="left", scale=2)
    screen.text(f"x {run.spares}", (502, 40), 32, INK, "left")
    if run.course == "endless":
        sector = run.generator[tw.WorldGen].frames
        screen.text(f"Sector {sector:,}", (WIDTH - 440, 40), 32, MINT, "right")
    if run.boss and run.boss.alive:
        share = run.boss[Thing].health / run.boss_health_max
        bar(screen, 460, HEIGHT - 50, 1000, share, (MINT, GOLD, ROSE)[boss_phase(run)])
        screen.text("Dreadnought", (WIDTH / 2, HEIGHT - 80), 32, INK, "center")
    if run.ticks < run.news[1] + 180:
        screen.text(run.news[0], (WIDTH / 2, 250), 72, ROSE if run.boss else GOLD, "center")
