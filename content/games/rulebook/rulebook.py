"""A cookbook: each file in rules/ has some recipes, and its namesake in plays/ shows them at work.

tickwork play rulebook turns --journal
"""

import tickwork as tw

SIGHT = 8
game = tw.Game("rulebook", background="#14161f")


@game.fact("Seen")
def is_in_sight(world: tw.World, looker: tw.Spot, seen: tw.Spot) -> bool:
    """Plays do not ask this. Each gives the answers that it needs."""
    across, down = seen.x - looker.x, seen.y - looker.y
    return across * across + down * down <= SIGHT * SIGHT


@game.command("Shake")
def shake(world: tw.World, source: tw.Entity | None, target: tw.Entity, amount: tw.Num) -> None:
    """A real game would shake its camera here."""


@game.draw
def contents(screen: tw.Screen, rules: tw.Rules) -> None:
    screen.text("This sample is for reading. Try: tickwork play rulebook --journal", (20, 20))
    for row, path in enumerate(rules.catalog.sources):
        screen.text(path, (40, 52 + 20 * row), color="#9fb4d9")


if __name__ == "__main__":
    game.run()
