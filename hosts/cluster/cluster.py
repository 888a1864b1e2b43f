"""Running a function on a game, for each of many jobs, wherever there are workers."""

from collections.abc import Callable, Iterable, Iterator
from contextlib import ExitStack, closing, contextmanager
from importlib.util import find_spec
from pathlib import Path
from typing import TYPE_CHECKING, TypeVar

from tickwork.content.locate import locate_game
from tickwork.content.mods import Mods, mod_choice
from tickwork.hosts.cluster.cargo import Cargo, pack
from tickwork.hosts.cluster.died import Died
from tickwork.hosts.cluster.flags import Where
from tickwork.messages.errors import ContentError

if TYPE_CHECKING:
    from distributed import Client

    from tickwork.hosts.cluster.dispatch import Dispatch

__all__ = ["Cargo", "Cluster", "Died", "open_cluster", "packed"]

J = TypeVar("J")
R = TypeVar("R")


def packed(game: str | Path, mods: Mods = (), trust: bool = False) -> tuple[Cargo, bytes]:
    """It needs no open cluster. The game is loaded in a child, so none of it stays here."""
    _need_extra()
    from tickwork.hosts.cluster.child import Child
    from tickwork.hosts.cluster.letters import call_of, result_of, show

    entry, call = locate_game(str(game)), call_of(pack, (mod_choice(mods), trust))
    child = Child(is_user=True)
    try:
        reply = child.do(Cargo("unpacked", "", entry), entry, call)
    finally:
        child.end()
    show(reply.output)
    result: tuple[Cargo, bytes] | Died = result_of(reply.outcome)
    if isinstance(result, Died):
        raise ContentError(f"{entry}: as the game loaded, {result.message}")
    return result


def _need_extra() -> None:
    if not all(map(find_spec, ("distributed", "jinja2", "psutil"))):
        raise ContentError('this needs Dask. Install it with: pip install "tickwork[cluster]"')


@contextmanager
def open_cluster(where: Where, client: "Client | None" = None) -> Iterator["Cluster"]:
    """`client` is the user's own, and stays open."""
    _need_extra()
    if client and where != Where():
        raise ContentError("a `client` says where to run, so give no scheduler, workers or TLS")
    from tickwork.hosts.cluster.connecting import connected
    from tickwork.hosts.cluster.dispatch import Dispatch

    with ExitStack() as stack:
        is_local = not (client or where.scheduler)
        dispatch = Dispatch(client or stack.enter_context(connected(where)), is_local)
        stack.callback(dispatch.close)
        yield Cluster(dispatch)


class Cluster:
    def __init__(self, dispatch: "Dispatch") -> None:
        self._dispatch = dispatch

    @property
    def slots(self) -> int:
        """How many jobs run at once, now. While there is no worker, this is 1."""
        return max(self._dispatch.threads(), 1)

    def ship(self, game: str | Path, mods: Mods = (), trust: bool = False) -> Cargo:
        """The game as it is now: later edits reach no job. The options are those of `tw.load`."""
        return self.publish(*packed(game, mods, trust))

    def publish(self, cargo: Cargo, data: bytes) -> Cargo:
        """Ship what `packed` gave."""
        self._dispatch.publish(cargo, data)
        return cargo

    def results(
        self,
        function: Callable[[Path, J], R],
        cargo: Cargo,
        jobs: Iterable[J],
        seconds_max: float | Callable[[J], float] | None = None,
        *,
        fresh: bool = False,
        quiet: bool = False,
    ) -> Iterator[tuple[J, R | Died]]:
        """Each job with `function(entry, job)`, once, as it finishes. Closing this ends the rest.

        Jobs are drawn a few ahead. With `fresh`, each has a process that has done no other. What
        they print goes to standard error here, unless `quiet`.
        """
        from tickwork.hosts.cluster.letters import Errand, call_of, result_of, show

        def errand_for(job: J) -> Errand:
            limit = seconds_max(job) if callable(seconds_max) else seconds_max
            return Errand(self._dispatch.caller, cargo, call_of(function, job), limit, fresh)

        with closing(self._dispatch.replies(jobs, errand_for)) as replies:
            for job, reply in replies:
                show("" if quiet else reply.output)
                yield job, result_of(reply.outcome)
