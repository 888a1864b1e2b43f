"""Who may join a run: the supervisor's own instances, the profile's remote services, and guests."""

from tickwork.hosts.supervision.plan import Expect
from tickwork.hosts.switchboard.peers import Seat
from tickwork.launch.profile import RESERVED_NAMES, ServiceSpec
from tickwork.messages.errors import ProtocolError
from tickwork.messages.protocol import Hello

# The supervisor's own instances get in regardless, so that guests cannot crowd out a restart.
CONNECTIONS_MAX = 128


class Admission:
    def __init__(self, seats: dict[str, Seat]) -> None:
        self._seats = seats
        self._expected: dict[int, Expect] = {}
        # Those that overtook the supervisor's word of them, which comes by another connection.
        self._early: dict[int, tuple[bytes, Hello]] = {}

    def expect(self, expected: Expect) -> tuple[bytes, Hello] | None:
        """Returns that instance's route and `Hello`, if it has been waiting."""
        self._expected[expected.instance] = expected
        return self._early.pop(expected.instance, None)

    def forget(self, instance: int) -> None:
        self._expected.pop(instance, None)

    def vet(self, route: bytes, hello: Hello, connections: int) -> Expect | None:
        """What it joins as, or None if it must wait to be expected."""
        if not hello.instance:
            if connections >= CONNECTIONS_MAX:
                raise ProtocolError(f"the run has {CONNECTIONS_MAX} connections already")
            joiner = Expect(hello.name, 0, self._outsiders_spec(hello))
        elif hello.instance in self._expected:
            joiner = self._expected.pop(hello.instance)
        else:
            if len(self._early) >= CONNECTIONS_MAX:
                del self._early[next(iter(self._early))]
            self._early[hello.instance] = (route, hello)
            return None
        if hello.kind != (kind := joiner.spec.kind):
            raise ProtocolError(f"{joiner.name} must be a {kind} service, not a {hello.kind}")
        return joiner

    def _outsiders_spec(self, hello: Hello) -> ServiceSpec:
        seat = self._seats.get(hello.name)
        if seat is not None and seat.spec.placement == "remote":
            return seat.spec
        if seat is not None or hello.name in RESERVED_NAMES:
            raise ProtocolError(f"the name {hello.name!r} is taken. `tickwork swap` replaces it.")
        if hello.kind == "lockstep":
            raise ProtocolError(
                "a lockstep service must be in the profile, as the world waits for it"
            )
        return ServiceSpec(kind=hello.kind, placement="remote")
