"""`rules`: a crowd's fight as content, against the same fight on plain Python objects."""

import os
import pickle
import subprocess
import sys
import tempfile
from collections.abc import Callable, Iterator
from itertools import count
from math import isqrt
from pathlib import Path
from statistics import median
from time import perf_counter

from xxhash import xxh3_64_hexdigest

import tickwork as tw
from tickwork.hosts.saves.fitting import world_from
from tickwork.hosts.saves.save import Save
from tickwork.ops.bench.measure import Row, race, row
from tickwork.ops.bench.melee_peer import Melee, Recruit

FIGHTERS, TICKS = 1000, 600
_ROUNDS = 9
# It has a name of each kind that sorts first, so that all of the state must be renumbered.
_EDIT = """
tag Aura
pool Breath max 10
effect Agile {{ grants Bash }}
ability Bash {{ target actor Fighter within 2; costs {0} Breath; do {{ deal Might to target }} }}
"""


def game_of(fighters: int, more: str = "") -> tw.Game:
    """However many they are, each has about a dozen others in reach."""
    game = tw.Game("melee")
    sizes = f"define fighters = {fighters}\ndefine span = {isqrt(4 * fighters) + 1}\n"
    game.rules(Path(__file__).with_suffix(".rules").read_text("utf-8") + sizes + more)
    return game


class Fight:
    """A world as it begins, and the same fighters as plain objects."""

    def __init__(self, fighters: int, seed: int) -> None:
        self.world = game_of(fighters).world(seed)
        self.fighters = tw.Rules(self.world).having("Fighter")
        self._recruits = list(map(self._recruit, self.fighters))
        self._beginning = self.world.snapshot()
        self.peer = Melee(self._recruits)

    def _recruit(self, fighter: tw.Entity) -> Recruit:
        rules = tw.Rules(self.world)
        side, place = rules.side(fighter), rules.place(fighter)
        assert side and place
        might, pace = rules.get(fighter, "Might"), rules.get(fighter, "Pace")
        return Recruit(side.id, place[0].raw, place[1].raw, might.raw, int(pace))

    def start_over(self) -> None:
        self.world.restore(self._beginning)
        self.peer = Melee(self._recruits)

    def healths(self) -> tuple[list[int], list[int]]:
        """Ours and the peer's, in millionths. The dead have 0."""
        ours = tw.Rules(self.world).values(self.fighters, "Health", raw=True)
        return ours.tolist(), [fighter.health for fighter in self.peer.fighters]

    def tick_ms(self, rounds: int, *sides: Callable[[], object]) -> list[float]:
        """Each round is the whole fight, since its ticks get lighter as fighters fall."""
        times = []
        for _ in range(rounds):
            self.start_over()
            times.append([_ms(side, TICKS) for side in sides])
            ours, theirs = self.healths()
            assert ours == theirs, "the two fights came out differently"
        return [median(each) for each in zip(*times, strict=True)]


def _ms(work: Callable[[], object], repeats: int = 1) -> float:
    started = perf_counter()
    for _ in range(repeats):
        work()
    return (perf_counter() - started) * 1000 / repeats


def rules() -> Iterator[Row]:
    fight = Fight(FIGHTERS, seed=1)
    ours_ms, peer_ms = fight.tick_ms(_ROUNDS, fight.world.step, lambda: fight.peer.step())
    yield row("rules", ours_ms, "objects", peer_ms, speedup=2)
    yield from (_kept(fight), _preview(fight), _reload(fight), _compiling())


def _kept(fight: Fight) -> Row:
    """With a hash and a snapshot on every tick, as rollback needs."""
    world = fight.world

    def ours() -> object:
        world.step()
        return world.hash(), world.snapshot()

    def peer() -> object:
        fight.peer.step()
        return xxh3_64_hexdigest(pickle.dumps(fight.peer))

    ours_ms, peer_ms = fight.tick_ms(1, ours, peer)
    return row("rules-snapshots", ours_ms, "pickle", peer_ms)


def _preview(fight: Fight) -> Row:
    """What one blow would do, tried on a copy of the whole fight."""
    rules, place = tw.Rules(fight.world), fight.healths()[0].index(max(fight.healths()[0]))
    order = tw.rules.Deal(fight.fighters[place], 5, tags=("Blow",))

    def ours() -> object:
        with rules.preview():
            return rules.give(order).amount

    def peer() -> int:
        victim = pickle.loads(pickle.dumps(fight.peer)).fighters[place]
        taken: int = victim.hurt(victim.guards[0].soften(victim, tw.Num(5).raw))
        return taken

    assert ours() == tw.Num.from_raw(peer())
    ours_ms, peer_ms = race(ours, peer)
    return row("rules-preview", ours_ms, "pickle", peer_ms)


def _reload(fight: Fight) -> Row:
    """From new text to the end of the next tick. The peer begins the edited game afresh."""
    world, edits = fight.world, count(1)

    def edited() -> tw.Game:
        return game_of(FIGHTERS, _EDIT.format(next(edits)))

    def ours() -> None:
        save = Save.of(world.blueprint, world.snapshot(), world.hash())
        world_from(save, edited(), "melee").step()

    times = [(_ms(ours), _ms(lambda: edited().world().step())) for _ in range(_ROUNDS)]
    ours_ms, peer_ms = map(median, zip(*times, strict=True))
    return row("rules-reload", ours_ms, "afresh", peer_ms, limit_ms=200)


def _compiling() -> Row:
    """A new process as far as its first tick, with an empty cache and then with a full one."""
    program = f"from {__name__} import game_of; game_of(2).world().step()"
    with tempfile.TemporaryDirectory() as folder:

        def start() -> None:
            command, variables = [sys.executable, "-P", "-c", program], {"XDG_CACHE_HOME": folder}
            subprocess.run(command, check=True, capture_output=True, env=os.environ | variables)

        return row("rules-compiling", _ms(start), "cached", _ms(start), limit_ms=30_000)
