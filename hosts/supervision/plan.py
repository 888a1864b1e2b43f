"""What the supervisor, the kernel and the command line say to one another.

These travel only within one release on one machine, so they are no part of the protocol.
"""

from hashlib import sha256
from typing import Any, Literal

from msgspec import Struct

from tickwork.content.mods import OWN_MODS, ModChoice
from tickwork.hosts.monitoring.work import Work
from tickwork.launch.profile import Profile, ServiceSpec
from tickwork.messages.game import HostAction
from tickwork.messages.protocol import Message

# The room for gauges beside a row.
GAUGE_LETTERS = 15
# A graph has a bar for each of so many readings.
HISTORY_READINGS = 24
METER_HEADINGS = ("mean ms", "worst ms", "per s", "restarts")


class Settings(Struct, kw_only=True):
    """The flags of a run that the kernel acts on."""

    game: str = ""
    seed: int = 0
    ticks: int | None = None
    autopilot: bool = False
    # With `autopilot`: input made from the seed plays, and not the game's own player.
    generated: bool = False
    paced: bool = True
    # Whole paths, or empty. `load` may also be a slot.
    load: str = ""
    # A whole path, or a level's name.
    level: str = ""
    save: str = ""
    record: str = ""
    state: str = ""
    full: bool = False
    watch: bool = False
    # Whether it is live play, which alone starts the game's sources and followers or writes a
    # user's files; and the user whose settings and whose profile it has, if any.
    outside: bool = False
    settings_of: str = ""
    progress_of: str = ""
    # Whether the game's code may sit in a debugger.
    debug: bool = False
    # A recording to play instead of a game. `game` is then a copy whose Python it may run.
    replay: str = ""
    seek: int = 0
    # Whether a recording's or a pack's Python runs, whoever wrote it.
    trust: bool = False
    mods: ModChoice = OWN_MODS
    # The whole path of the run's trace, if it has one.
    trace: str = ""


class Expect(Message):
    """A new instance of a service is on its way. The kernel itself starts an inline one."""

    name: str
    instance: int
    spec: ServiceSpec
    pid: int = 0


class Joining(Struct, frozen=True):
    """The room that this machine is in, or is on its way to."""

    # Empty until the server of one who is `hosting` has started.
    code: str = ""
    name: str = ""
    hosting: bool = False
    spectates: bool = False
    readies: bool = False
    # Whether the run was started for this room, and has no game of its own to go back to.
    is_whole_run: bool = False
    # By which the server knows this player again, if the kernel is not to choose it.
    token: bytes = b""


class Plan(Struct):
    """All that a kernel starts from."""

    settings: Settings
    profile: Profile
    address: str
    # Random, so that no service can pass for the supervisor.
    supervisor_route: bytes
    # Where a kernel that can be restarted keeps its state, if the settings name no folder.
    scratch: str = ""
    incarnation: int = 1
    paused: bool = False
    meters_shown: bool = False
    joining: Joining | None = None
    # Whether the kernel counts its work, for an operator.
    is_monitored: bool = False
    # Under `--log-format json`: the secret that marks a record, and the run's name.
    log_mark: str = ""
    log_name: str = ""

    @property
    def run(self) -> str:
        """A name for the run that anyone may know."""
        return sha256(self.supervisor_route).hexdigest()[:16]


class Gone(Message):
    """An instance has ended. With `for_good`, no other will come for that name."""

    name: str
    instance: int
    for_good: bool = False


class Restarted(Message):
    """How often that service has been started again, which outlasts any one kernel."""

    name: str
    restarts: int


class Act(Message):
    action: HostAction | Literal["seek", "measure", "level", "go_on"]
    ticket: int = 0
    count: int = 1
    # For "save" and "load": a slot or a whole path. Empty for the quick slot.
    # For "level": as `Settings.level`. For "join" and "spectate": the room's code.
    target: str = ""
    # The player's, on the way to a room.
    name: str = ""
    # For "stop": whether a world that has no place to be saved is saved all the same.
    rescues: bool = False


class Served(Message):
    """The server that the supervisor runs for a host has a room, or has failed for good."""

    code: str = ""
    error: str = ""


class Attached(Message):
    """The supervisor's first word to a kernel, which cannot address it before."""


class Loaded(Message):
    """The game is loaded, and has no use for these services of the profile."""

    unneeded: list[str]
    # The TCP address as it was bound, which a new kernel must bind again.
    listening: str = ""


class Bridges(Message):
    """All the sources and followers that the game itself declares, as of now."""

    specs: dict[str, ServiceSpec]


class MeterRow(Struct):
    """A process's frame times. A figure is None where there is nothing to go by."""

    name: str
    mean_ms: float | None
    worst_ms: float | None
    per_second: float | None
    # The worst frame of each reading, oldest first.
    history_ms: list[float]
    restarts: int
    gauges: dict[str, float]

    def figures(self) -> list[str]:
        """To go under `METER_HEADINGS`."""
        shown = (self.mean_ms, ".2f"), (self.worst_ms, ".2f"), (self.per_second, ".0f")
        texts = ["-" if figure is None else format(figure, style) for figure, style in shown]
        return [*texts, str(self.restarts or "")]

    def shares(self) -> list[float]:
        """The history from 0 to 1. Under a millisecond, differences are noise."""
        return [each / max(self.worst_ms or 0, 1) for each in self.history_ms]

    def gauges_text(self) -> str:
        return ", ".join(self._parted_gauges()[0])

    def further_gauges(self) -> list[str]:
        return self._parted_gauges()[1]

    def _parted_gauges(self) -> tuple[list[str], list[str]]:
        figures = _figures(self.gauges)
        beside = 2 if len(", ".join(figures[:2])) <= GAUGE_LETTERS else 1
        return figures[:beside], figures[beside:]


class MeterReport(Struct):
    tick: int
    entities: int
    rows: list[MeterRow]
    # In a match: the round trip, the loss, the bandwidth and the mode's own figures.
    net: dict[str, float] = {}
    # The costliest systems and draw functions, in milliseconds a tick.
    systems: dict[str, float] = {}

    def footnotes(self) -> list[str]:
        """The match's figures, and the gauges that have no room beside their rows."""
        further = [each for row in self.rows for each in row.further_gauges()]
        return _figures(self.net) + further


def _figures(values: dict[str, float]) -> list[str]:
    return [f"{name} {value:g}" for name, value in values.items()]


class Pulse(Message):
    """The kernel's heartbeat. With a ticket, it is the answer to that `Act`."""

    paused: bool = False
    ticket: int = 0
    hash: str = ""
    # Why that `Act` was not carried out.
    error: str = ""
    # Whether it is still making again the ticks that its predecessor had published.
    recovering: bool = False
    # What the world is held for, under --watch.
    fault: str = ""
    # Whether a new kernel could carry on from this one.
    keeps_state: bool = True
    # Whether it waits for a hidden window to be shown. A new kernel finds that out for itself.
    hidden: bool = False
    # Whether a turn-based game waits for an order.
    waiting: bool = False
    meters_shown: bool = False
    # Whether it has its world and its services, and is taking ticks or could.
    has_begun: bool = False
    # Only for a plan that `is_monitored`.
    work: Work | None = None
    entities: int = 0
    # The answer to "measure".
    meters: MeterReport | None = None


class InRoom(Message):
    """Where a new kernel is to go back to, and whether the supervisor is to run its server."""

    joining: Joining | None = None


class Dismissed(Message):
    """These services have been told to join again, and must be ready in time."""

    names: list[str]


class Serving(Message):
    name: str
    instance: int


class Lost(Message):
    """The kernel has given up on an instance, which was last heard `silent_s` ago."""

    name: str
    instance: int
    cause: str
    silent_s: float = 0.0
    # Whether it is set up wrongly, so that another just like it would do no better.
    unfit: bool = False


class Closing(Message):
    """It has taken its last tick, and is writing what the run leaves behind."""


class Ended(Message):
    """How the run came out. `status` is the exit status."""

    status: int = 0
    error: str = ""
    hash: str = ""
    # Otherwise the supervisor ended the run, and `tick` is that of the last heartbeat.
    is_kernels: bool = False
    # What --json adds to `tick` and `hash`.
    details: dict[str, Any] = {}


class ListProcesses(Message):
    pass


class Replace(Message):
    """Start a service afresh: as it is, or changed by the words of `tickwork swap`."""

    name: str
    words: list[str] = []
    directory: str = ""


class ProcessRow(Struct):
    name: str
    pid: int | None
    state: str
    restarts: int
    placement: str
    last_death: str = ""


class Reply(Message):
    """The supervisor's answer to the command line."""

    error: str = ""
    status: int = 0
    paused: bool = False
    hash: str = ""
    fault: str = ""
    processes: list[ProcessRow] = []
    hidden: bool = False
    waiting: bool = False
    meters: MeterReport | None = None


ToKernel = Attached | Expect | Gone | Restarted | Act | Served
FromKernel = Loaded | Bridges | Pulse | Dismissed | Serving | Lost | InRoom | Closing | Ended
Request = ListProcesses | Replace | Act
