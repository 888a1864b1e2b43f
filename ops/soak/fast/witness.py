"""A follower that must end up with the world as it is, and with every event once."""

from collections.abc import Sequence

import numpy as np

from tickwork.hosts.ticking.simulation import Simulation
from tickwork.kernel.component import Component, State
from tickwork.kernel.plain import pack
from tickwork.kernel.systems.extraction import Feed
from tickwork.messages.errors import TickworkError
from tickwork.messages.mirror import Mirror
from tickwork.messages.protocol import Frame, Message, ReadState, Subscription, Welcome
from tickwork.messages.service import Host, Service
from tickwork.ops.soak.watching.failures import Broken

NAME = "follower"
# More would cost each frame more, and exercise no other code.
_VIEWS, _STATES = 4, 2


def subscription_for(simulation: Simulation, seed: int) -> Subscription:
    """A few of the components that the world has, and of the states that can be sent."""
    game, world = simulation.game, simulation.world
    components = [name for name, kind in game.named(Component).items() if world.count(kind)]
    states = [name for name in game.named(State) if _can_be_sent(simulation, name)]
    views = {name: [name] for name in _some(components, _VIEWS, seed)}
    return Subscription(views=views, states=_some(states, _STATES, seed), events=["*"])


def _some(names: list[str], count: int, seed: int) -> list[str]:
    return [names[(seed + n) % len(names)] for n in range(min(count, len(names)))]


def _can_be_sent(simulation: Simulation, state: str) -> bool:
    try:
        simulation.answer(ReadState(state))
    except TickworkError:
        return False
    return True


class Witness(Service):
    """`heard` outlasts an instance: by timeline, the range of each frame's events."""

    kind = "follower"

    def __init__(self, wanted: Subscription, heard: dict[int, list[range]]) -> None:
        self._wanted, self._heard, self._mirror = wanted, heard, Mirror()
        self._last: Frame | None = None

    def start(self, welcome: Welcome, host: Host) -> Subscription:
        return self._wanted

    def handle(self, message: Message) -> Sequence[Message]:
        if isinstance(message, Frame) and not message.paused:  # a replacement's trial is paused
            self._mirror.apply(message.changes)
            last, self._last = self._last, message
            # A new instance may be told again of what the last one never confirmed.
            if last and last.timeline == message.timeline and message.events_from < last.events_to:
                raise Broken("data", f"the follower had event {message.events_from} twice", NAME)
            ranges = self._heard.setdefault(message.timeline, [])
            ranges.append(range(message.events_from, message.events_to))
        return ()

    def check(self, simulation: Simulation) -> None:
        """Once all that was sent has come."""
        ranges = sorted(self._heard.get(simulation.timeline, []), key=lambda each: each.start)
        end = simulation.world.journal.events.end
        reached = ranges[0].start if ranges else end
        for each in (*ranges, range(end, end)):
            if each.start > reached:
                raise Broken("data", f"the follower never had event {reached}", NAME)
            reached = max(reached, each.stop)
        self._heard[simulation.timeline] = [range(end, end)]
        fresh = Mirror()
        fresh.apply(Feed(simulation.world, NAME, self._wanted).changes())
        ours, theirs = _contents(self._mirror), _contents(fresh)
        for name in (name for name in theirs if ours.get(name) != theirs[name]):
            raise Broken("data", f"the follower's copy of {name} is not the world's", NAME)


def _contents(mirror: Mirror) -> dict[str, bytes]:
    contents = {name: pack(fields) for name, fields in mirror.states.items()}
    for view, columns in mirror.views.items():
        contents |= {f"{view}: {key}": np.asarray(c).tobytes() for key, c in columns.items()}
    for view, lists in mirror.lists.items():
        contents |= {f"{view}: {key}": pack(values) for key, values in lists.items()}
    return contents | {"the names": pack(mirror.names)}
