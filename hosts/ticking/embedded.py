"""A run that its caller drives tick by tick, for tools that test or time a game."""

from collections.abc import Iterator
from contextlib import contextmanager

from tickwork.hosts.authoring.game import Game
from tickwork.hosts.debugging.debugger import debugging
from tickwork.hosts.debugging.prints import stamping_prints
from tickwork.hosts.supervision.plan import Ended, Replace, Reply, Settings
from tickwork.hosts.supervision.runs import RunFolder, new_run
from tickwork.hosts.supervision.supervising import make_plan, supervising
from tickwork.hosts.ticking.kernel_process import live_director
from tickwork.hosts.ticking.live import Live
from tickwork.hosts.ticking.supervisor_link import Abandoned, SupervisorLink
from tickwork.launch.profile import Profile
from tickwork.messages.endpoints import Client
from tickwork.messages.errors import TickworkError


class Embedded:
    def __init__(self, live: Live, folder: RunFolder) -> None:
        self.live, self.session, self._folder = live, live.session, folder

    def restart_service(self, name: str) -> None:
        """As `tickwork restart` does."""
        client, lockstep = Client(Reply), self.session.lockstep
        try:
            client.connect(self._folder.control_address)
            client.send(Replace(name))
            while (reply := client.receive(0)) is None:
                self.session.hub.pump(1)
                lockstep.try_candidates()
        finally:
            client.close()
        if reply.error:
            raise TickworkError(reply.error)


@contextmanager
def embedded(settings: Settings, profile: Profile, game: Game | None = None) -> Iterator[Embedded]:
    """The kernel is this thread. The profile's services are supervised as in any run."""
    profile.kernel.placement = "inline"
    with new_run(None, "embedded") as folder:
        plan = make_plan(settings, profile, folder)
        with supervising(plan, folder) as supervisor, stamping_prints(), debugging(settings):
            link, live = SupervisorLink(plan, supervisor.finished.is_set), None
            try:
                link.listen()
                live = live_director(link, game, None)
                live.begin()
                yield Embedded(live, folder)
                live.end(None)
            except Abandoned:
                raise TickworkError(supervisor.outcome().error) from None
            finally:
                if live and not supervisor.finished.is_set():
                    link.send(Ended())
                    live.session.hub.close()
                link.server.close()
