"""Pressing an ability bar at random, for generated input."""

from random import Random

from tickwork.hosts.authoring.screen import Screen
from tickwork.hosts.kit.aiming import targets_for
from tickwork.hosts.kit.bar import Bar
from tickwork.hosts.kit.console import Console
from tickwork.hosts.kit.rows import Row, Target
from tickwork.messages.orders import Call

_TARGETS_MAX = 8


def press_any(console: Console, screen: Screen, random: Random) -> list[Call]:
    """The orders from one of the rows that the screen's player could use, or let go of."""
    bars = [bar for bar in console.declaring(screen).bars if bar.player == screen.player]
    rows = [(bar, row) for bar in bars for row in bar.rows if row.usable or _is_running(bar, row)]
    if rows:
        bar, row = random.choice(rows)
        needs_target = not (row.aim == "none" or row.is_aimed or _is_running(bar, row))
        bar.press(row, _target_for(bar, row, random) if needs_target else None)
    return [order for parcel in console.outbox for order in parcel.orders]


def _is_running(bar: Bar, row: Row) -> bool:
    running = bar.read.view.running(row.caster) if row.is_released else None
    return running is not None and running.ability == row.ability


def _target_for(bar: Bar, row: Row, random: Random) -> Target | None:
    """A point is a foe's place half of the time, and otherwise a whole step from the caster."""
    fitting = targets_for(bar.read, row, _TARGETS_MAX)
    if row.aim == "actor" or (fitting and random.random() < 0.5):
        return random.choice(fitting) if fitting else None
    x, y = bar.read.view.place(row.caster) or (0, 0)
    reach = max(int(row.reach or bar.brush.screen.height / 2), 1)
    return x + random.randint(-reach, reach), y + random.randint(-reach, reach)
