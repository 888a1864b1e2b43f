"""What a server says of itself, several times a second."""

from msgspec import Struct, field

from tickwork.hosts.monitoring.work import Work

# With no word or no tick for this long, a world is taken to be stuck.
STUCK_S = 3.0
LOADING, STOPPING = "the game is still loading", "the server is stopping"


class Service(Struct):
    is_up: bool
    restarts: int


class Traffic(Struct):
    packets: int = 0
    payload_bytes: int = 0


class Rooms(Struct):
    """Of `tickwork serve`, over all its rooms."""

    waiting: int
    playing: int
    players: int
    spectators: int
    # By name, as in the log.
    events: dict[str, int]
    sent: Traffic
    received: Traffic
    # The median link's, and the worst one's.
    round_trip_s: tuple[float, float]
    loss: tuple[float, float]


class Vitals(Struct):
    # Why the world cannot advance, if it cannot.
    trouble: str = ""
    # Whether nothing but a restart of the whole server would help.
    is_stuck: bool = False
    tick: int | None = None
    entities: int = 0
    is_paused: bool = False
    is_held: bool = False
    work: Work = field(default_factory=Work)
    services: dict[str, Service] = {}
    pids: dict[str, int] = {}
    rooms: Rooms | None = None
