"""How a server is told to serve, and what follows from that and the game."""

import secrets
from collections import Counter
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from tickwork.hosts.authoring.game import Game
from tickwork.hosts.monitoring import log
from tickwork.hosts.monitoring.work import Work
from tickwork.hosts.net.allowed import Allowed
from tickwork.hosts.net.declaring import SEATS_MAX
from tickwork.hosts.net.fingerprint import Fingerprint
from tickwork.hosts.net.links import Address, Clock
from tickwork.hosts.net.modes import Mode
from tickwork.messages.errors import ContentError

ROOMS_MAX = 256
SECOND_NS = 10**9
# From one room's seeds to the next one's.
_ROOM_SEEDS = 1_000_000


@dataclass(frozen=True)
class Options:
    rooms: int = 1
    # How many a match waits for, and its mode, if not as the game says.
    players: int | None = None
    mode: Mode | None = None
    # Of the first match. With none, each match has one that nobody can guess.
    seed: int | None = None
    # The longest that a match lasts, and how many each room plays.
    ticks: int | None = None
    matches: int | None = None
    record: Path | None = None
    state: Path | None = None
    # What the invitations name, if it is not the network's own address.
    advertised: Address | None = None
    # Takes each line for the operator, in place of the log.
    tell: Callable[[str], None] | None = None
    # Where every match counts its ticks, if anyone asks.
    work: Work | None = None


class Terms:
    """What every room of a server has in common."""

    def __init__(self, game: Game, options: Options, clock: Clock) -> None:
        self.game, self.options, self.clock = game, options, clock
        info, self.net = game.info(), game.net
        self.mode = options.mode or self.net.mode
        least, most = self.net.players
        self.seats = min(most, SEATS_MAX[self.mode])
        self.needed = min(least, self.seats) if options.players is None else options.players
        if not 1 <= self.needed <= self.seats:
            raise ContentError(
                f"{game.name} seats 1 to {self.seats} in {self.mode} mode, not {self.needed}. Its "
                "seats are the `players` of tw.Game or game.toml, or of its netplay options."
            )
        if not 1 <= options.rooms <= ROOMS_MAX:
            raise ContentError(f"--rooms {options.rooms}: a server has 1 to {ROOMS_MAX} rooms")
        self.allowed, self.fingerprint = Allowed(info, self.net.scene_orders), Fingerprint(game)
        # Goes up with each start of a server that keeps its state.
        self.incarnation = 1
        # How often each event of the log has happened.
        self.events: Counter[str] = Counter()

    def tell(
        self, room: int, text: str, event: str = "notice", level: log.Level = "info", **fields: Any
    ) -> None:
        self.events[event] += 1
        if self.options.tell:
            self.options.tell(f"room {room + 1}: {text}")
        else:
            log.tell(event, text, level, f"room {room + 1}: ", room=room + 1, **fields)

    def note(
        self, room: int, text: str, event: str, level: log.Level = "info", **fields: Any
    ) -> None:
        """For what only a JSON log and the metrics tell."""
        self.events[event] += 1
        log.note(event, text, level, room=room + 1, **fields)

    def seed_of(self, room: int, number: int) -> int:
        if self.options.seed is None:
            return secrets.randbits(63)
        return (self.options.seed + room * _ROOM_SEEDS + number - 1) % 2**63

    def recording_of(self, room: int, number: int) -> Path | None:
        """The first room's first match has the name as it was given."""
        if not (path := self.options.record):
            return None
        marks = f"-room{room + 1}" * (room > 0) + f"-{number}" * (number > 1)
        return path.absolute().with_stem(path.stem + marks)
