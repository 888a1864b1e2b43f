"""A session with no supervisor or socket, whose only service is the inline script."""

from collections import deque
from collections.abc import Callable
from copy import deepcopy
from functools import cache
from typing import Any, cast

from tickwork.hosts.authoring.game import Game
from tickwork.hosts.recordings.state_folder import StateFolder
from tickwork.hosts.supervision.plan import Expect, Lost, Plan, Pulse, Settings
from tickwork.hosts.ticking.session import Session, services_for
from tickwork.hosts.ticking.simulation import Simulation
from tickwork.hosts.ticking.supervisor_link import SupervisorLink
from tickwork.kernel.world import World
from tickwork.launch.profile import Profile, load_profile
from tickwork.messages.errors import TickworkError
from tickwork.messages.game import GameInfo
from tickwork.messages.protocol import Message


class _NoSupervisor(SupervisorLink):
    def __init__(self, plan: Plan) -> None:
        self.plan, self.describe, self.listening = plan, Pulse, ""
        self.server = cast(Any, None)
        self.waiting: deque[Message] = deque()

    def receive(self, wait_ms: int) -> tuple[bytes, Any] | None:
        return (self.plan.supervisor_route, self.waiting.popleft()) if self.waiting else None

    def send(self, message: Message) -> None:
        if isinstance(message, Lost):  # nobody is there to restart it
            raise TickworkError(f"{message.name} {message.cause}")

    def pulse_if_due(self) -> None:
        """Nobody is listening."""


@cache
def _server_profile() -> Profile:
    """Reading it for each world would be a quarter of a short batch."""
    return load_profile("server")


def open_session(
    game: Game,
    world: World,
    state: StateFolder | None = None,
    describe: Callable[[Game], GameInfo] = Game.info,
) -> Session:
    profile = deepcopy(_server_profile())
    link = _NoSupervisor(Plan(Settings(paced=False), profile, "", b"playtest"))
    simulation = Simulation(game, world, describe=describe)
    simulation.recovers = False
    specs = services_for(game, profile.services)
    link.waiting += [Expect(name, 1, spec) for name, spec in specs.items()]
    session = Session(link, simulation, specs, state)
    session.await_services()
    return session
