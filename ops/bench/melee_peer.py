"""melee.rules as plain Python objects, in whole millionths. It keeps no journal.

Timers are deadlines, neighbours come from a grid, and a fighter with no foe in reach stops looking.
"""

from collections import defaultdict
from collections.abc import Iterable
from math import isqrt
from typing import NamedTuple

from tickwork.messages.num import SCALE, divide_rounded

REACH = 4 * SCALE
NEVER = 2**62


class Recruit(NamedTuple):
    team: int
    x: int
    y: int
    might: int
    pace_ticks: int


def times(a: int, b: int) -> int:
    return divide_rounded(a * b, SCALE)


class Effect:
    """`due` is the next tick on which it wants `update`."""

    __slots__ = ("due",)
    armour = vigour = 0

    def __init__(self, due: int = NEVER) -> None:
        self.due = due

    def update(self, holder: "Fighter", now: int) -> None:
        pass


class Plate(Effect):
    __slots__ = ()
    armour, vigour = 20 * SCALE, 100 * SCALE

    def soften(self, holder: "Fighter", amount: int) -> int:
        return times(amount, divide_rounded(100 * SCALE * SCALE, 100 * SCALE + holder.armour))


class Thorns(Effect):
    __slots__ = ()

    def after_blow(self, attacker: "Fighter", victim: "Fighter", amount: int, now: int) -> None:
        attacker.hurt(times(amount, SCALE // 10))


class Fury(Effect):
    __slots__ = ()

    def after_blow(self, attacker: "Fighter", victim: "Fighter", amount: int, now: int) -> None:
        if rage := victim.rage:
            rage.stacks, rage.due = min(rage.stacks + 1, 5), now + 60
        else:
            victim.rage = Rage(now)
            victim.start(victim.rage)


class Rage(Effect):
    __slots__ = ("stacks",)

    def __init__(self, now: int) -> None:
        self.due, self.stacks = now + 60, 1

    def update(self, holder: "Fighter", now: int) -> None:
        holder.rage = None
        holder.timed.remove(self)


class Venom(Effect):
    __slots__ = ()

    def after_blow(self, attacker: "Fighter", victim: "Fighter", amount: int, now: int) -> None:
        if poison := victim.poison:
            poison.stacks = min(poison.stacks + 1, 3)
        else:
            victim.poison = Poison(now)
            victim.start(victim.poison)


class Poison(Effect):
    __slots__ = ("ends", "stacks")

    def __init__(self, now: int) -> None:
        self.due, self.ends, self.stacks = now + 30, now + 90, 1

    def update(self, holder: "Fighter", now: int) -> None:
        holder.hurt(400_000 * self.stacks)
        self.due += 30
        if now >= self.ends:
            holder.poison = None
            holder.timed.remove(self)


class Mending(Effect):
    __slots__ = ()

    def update(self, holder: "Fighter", now: int) -> None:
        holder.health = min(holder.health + 1_500_000, holder.vigour)
        self.due += 2 * holder.pace_ticks


class Fighter:
    __slots__ = (
        "armour",
        "cell",
        "due",
        "guards",
        "health",
        "might",
        "number",
        "on_striking",
        "on_struck",
        "pace_ticks",
        "poison",
        "rage",
        "ready",
        "team",
        "timed",
        "vigour",
        "x",
        "y",
    )  # fmt: skip

    def __init__(self, number: int, recruit: Recruit, cell: list["Fighter"]) -> None:
        self.number, self.cell = number, cell
        self.team, self.x, self.y, self.might, self.pace_ticks = recruit
        self.guards = [Plate()]
        self.on_struck: list[Thorns | Fury] = [Thorns(), Fury()]
        self.on_striking = [Venom()]
        self.timed: list[Effect] = [Mending(2 * self.pace_ticks)]
        self.rage: Rage | None = None
        self.poison: Poison | None = None
        self.armour = sum(effect.armour for effect in self.guards)
        self.health = self.vigour = 100 * SCALE + sum(effect.vigour for effect in self.guards)
        self.due, self.ready = self.timed[0].due, 0
        cell.append(self)

    def start(self, effect: Effect) -> None:
        self.timed.append(effect)
        self.due = min(self.due, effect.due)

    def update(self, now: int) -> None:
        for effect in self.timed[:]:
            if effect.due <= now and self.health:
                effect.update(self, now)
        self.due = min([effect.due for effect in self.timed]) if self.health else NEVER

    def hurt(self, amount: int) -> int:
        """It gives what was taken."""
        if amount < self.health:
            self.health -= amount
            return amount
        taken, self.health, self.due, self.ready = self.health, 0, NEVER, NEVER
        self.cell.remove(self)
        return taken

    def strike(self, victim: "Fighter", now: int) -> None:
        self.ready, amount = now + self.pace_ticks, self.might
        if self.rage:
            amount = times(amount, SCALE + 40_000 * self.rage.stacks)
        for guard in victim.guards:
            amount = guard.soften(victim, amount)
        amount = victim.hurt(amount)
        for effect in victim.on_struck:
            effect.after_blow(self, victim, amount, now)
        for venom in self.on_striking:
            venom.after_blow(self, victim, amount, now)


class Melee:
    def __init__(self, recruits: Iterable[Recruit]) -> None:
        self.now = 0
        self._grid: defaultdict[tuple[int, int], list[Fighter]] = defaultdict(list)
        self.fighters = [
            Fighter(number, each, self._grid[each.x // REACH, each.y // REACH])
            for number, each in enumerate(recruits)
        ]

    def step(self) -> None:
        self.now = now = self.now + 1
        for fighter in self.fighters:
            if fighter.due <= now:
                fighter.update(now)
        for fighter in self.fighters:
            if fighter.ready <= now:
                if foe := self._nearest_foe(fighter):
                    fighter.strike(foe, now)
                else:
                    fighter.ready = NEVER  # nobody moves, so none will come

    def _nearest_foe(self, fighter: Fighter) -> Fighter | None:
        """By whole millionths, and the older of two that are as near."""
        x, y, team, grid = fighter.x, fighter.y, fighter.team, self._grid
        column, line = x // REACH, y // REACH
        best, least, bound = None, REACH + 1, (REACH + 1) ** 2
        for near_column in (column - 1, column, column + 1):
            for near_line in (line - 1, line, line + 1):
                for other in grid.get((near_column, near_line), ()):
                    if other.team != team:
                        dx, dy = other.x - x, other.y - y
                        if (square := dx * dx + dy * dy) < bound:
                            apart = isqrt(square)
                            if best is None or apart < least or other.number < best.number:
                                best, least, bound = other, apart, (apart + 1) ** 2
        return best
