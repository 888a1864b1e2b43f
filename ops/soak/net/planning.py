"""Which faults a seed gives. A trial's ticks are those of the network's clock."""

from pathlib import Path
from random import Random

from tickwork.hosts.authoring import loading
from tickwork.hosts.authoring.game import Game
from tickwork.hosts.net.transport.limits import SECOND, TIMEOUT_NS
from tickwork.hosts.ticking.piloting import has_autopilot
from tickwork.messages.game import TICKS_PER_SECOND
from tickwork.ops.soak.trial import Driver, Fault, Trial

SERVER = "server"
TIMEOUT_TICKS = TIMEOUT_NS * TICKS_PER_SECOND // SECOND
# These let nothing through, one way or both. On the server they affect everyone.
SEVERING = ("cut", "cut_in", "cut_out", "freeze", "kill")
_WEIGHTS = {
    "loss": 4, "delay": 4, "duplicate": 3, "reorder": 3, "corrupt": 3, "cut": 2, "cut_in": 2,
    "cut_out": 2, "freeze": 2, "kill": 3, "move": 1, "spectate": 2,
}  # fmt: skip
_TICKS_BETWEEN_FAULTS = 60
_ON_SERVER_CHANCE, _LONG_CHANCE = 0.25, 0.06
_PLAYERS_MAX = 4


def suits(entry: Path) -> bool:
    net = loading.load(entry).net
    return net.players[1] > 1 or net.mode == "authority"


def player_count(game: Game, seed: int) -> int:
    least, most = game.net.players
    return Random(f"players {seed}").randint(least, max(least, min(most, _PLAYERS_MAX)))


def fault_kinds() -> set[str]:
    return set(_WEIGHTS)


def plan(entry: Path, seed: int, ticks: int) -> Trial:
    game, random = loading.load(entry), Random(f"net {seed}")
    players = [f"p{seat}" for seat in range(player_count(game, seed))]
    driver: Driver = "autopilot" if has_autopilot(game) and random.random() < 0.5 else "generated"
    moments = sorted(random.randrange(ticks) for _ in range(1 + ticks // _TICKS_BETWEEN_FAULTS))
    return Trial("net", seed, ticks, driver, tuple(_fault(n, players, random) for n in moments))


def _fault(tick: int, players: list[str], random: Random) -> Fault:
    (kind,) = random.choices(list(_WEIGHTS), list(_WEIGHTS.values()))
    if kind == "move":
        return Fault(tick, kind, random.choice(players))
    if kind == "spectate":
        return Fault(tick, kind, f"s{tick}", random.randint(1, 300))
    target = SERVER if random.random() < _ON_SERVER_CHANCE else random.choice(players)
    if kind not in SEVERING:
        return Fault(tick, kind, target, random.randint(10, 240))
    if random.random() < _LONG_CHANCE:  # to either side of the timeout
        return Fault(tick, kind, target, random.randint(TIMEOUT_TICKS // 2, TIMEOUT_TICKS * 3 // 2))
    return Fault(tick, kind, target, random.randint(1, 90))
