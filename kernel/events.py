"""The events of the present and the last tick. They are state, since systems act on them."""

from tickwork.kernel.plain import pack, unpack
from tickwork.messages.orders import Event, Fields

# The place in a tick of orders, timers and whatever happened between ticks.
BEFORE_SYSTEMS = -1


class Events:
    def __init__(self) -> None:
        self.count = 0
        # Each event goes with the place in the schedule of the system that emitted it.
        self.last: list[tuple[int, Event]] = []
        self.coming: list[tuple[int, Event]] = []

    def emit(self, name: str, data: Fields, tick: int, place: int) -> None:
        self.coming.append((place, Event(name, data, tick, self.count)))
        self.count += 1

    def since_last_run(self, name: str, place: int) -> list[Event]:
        """What the system at `place` has not seen, so that it sees each event exactly once."""
        late = [event for at, event in self.last if at >= place and event.name == name]
        return late + [event for at, event in self.coming if at < place and event.name == name]

    def end_tick(self) -> list[Event]:
        self.last, self.coming = self.coming, []
        return self.published()

    def published(self) -> list[Event]:
        return [event for _, event in self.last] if self.last else []

    def save(self) -> bytes:
        lists = [
            [(at, event.name, event.data, event.tick, event.sequence) for at, event in events]
            for events in (self.last, self.coming)
        ]
        return pack([self.count, *lists])

    def load(self, data: bytes) -> None:
        self.count, *lists = unpack(data)
        self.last, self.coming = (
            [(at, Event(*event)) for at, *event in events] for events in lists
        )
