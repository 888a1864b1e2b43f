"""Whether the clients, and a run with no network, have the world that the server has."""

import re
from pathlib import Path
from typing import cast

import numpy as np

from tickwork.hosts.authoring.game import Game
from tickwork.hosts.net.authority.downlink import AuthorityDownlink
from tickwork.hosts.net.authority.wire import Contents
from tickwork.hosts.net.client.client import Client
from tickwork.hosts.net.prediction.follower import AuthorityFollower
from tickwork.hosts.net.rollback.follower import RollbackFollower
from tickwork.hosts.net.server.contest import Contest
from tickwork.hosts.playtest.unsupervised import open_session
from tickwork.hosts.recordings.reader import Recording
from tickwork.hosts.saves.fitting import world_from
from tickwork.ops.soak.watching.failures import Broken

# In "entity 3v1, Pos.x: 1 against 2", the field.
_FIELD = re.compile(r"(?:[^:]*, )?([^:\[]*)")


def check_in_step(client: Client) -> None:
    """A desync is told once the server's world has come, which names the field."""
    if isinstance(follower := client.follower, RollbackFollower):
        for desync in (each for each in follower.desyncs if each.difference):
            field = _FIELD.match(desync.difference)
            message = f"{client.name} is out of step with the server on the match's {desync}"
            raise Broken("hash", message, field[1] if field else "")


def check_settled(client: Client, contest: Contest) -> None:
    """For one that has just come to the end of that match."""
    assert contest.result
    follower, name = client.follower, client.name
    if not isinstance(follower, AuthorityFollower):
        if (own := client.session.simulation.hash()) != contest.result.hash:
            message = f"{name} ends on the hash {own}, and the server on {contest.result.hash}"
            raise Broken("hash", message, "a client's last tick")
        return
    if not follower.holds_last_view:
        raise Broken("hash", f"{name}'s world is not its last view", "a client's last view")
    for guest, queue in contest.queues.items():
        if guest.name == name:
            sent = cast(AuthorityDownlink, contest.downlink).last_view(queue.member)
            if part := _differing_part(sent, follower.reader.newest):
                raise Broken("hash", f"{name}'s last view differs from the server's: {part}", part)


def _differing_part(sent: Contents, held: Contents) -> str:
    for name in {**sent.sheets, **held.sheets}:
        if not np.array_equal(sent.sheets.get(name, ()), held.sheets.get(name, ())):
            return name
    blobs = (n for n in {**sent.blobs, **held.blobs} if sent.blobs.get(n) != held.blobs.get(n))
    return next(blobs, "")


def check_offline(game: Game, path: Path, last_hash: str) -> int:
    """Give a match's orders to its first world, through any restart. Returns how many ticks."""
    recording = Recording(path)
    session = open_session(
        game, world_from(recording.keyframe(recording.stretches[0], 0), game, path)
    )
    simulation, first = session.simulation, session.simulation.world.tick
    for stretch in recording.stretches:
        for position in range(stretch.start, stretch.end):
            tick = recording.tick(stretch, position)
            session.advance(tick.orders)
            if not simulation.hash().startswith(tick.hash):
                when = f"on the match's tick {simulation.world.tick}"
                message = f"the server differs from an offline run of its orders {when}"
                raise Broken("hash", message, "the server's world")
    session.hub.close()
    if simulation.hash() != last_hash:
        raise Broken("data", "the server's recording does not reach its last tick", "recording")
    return simulation.world.tick - first
