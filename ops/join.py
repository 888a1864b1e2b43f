"""`tickwork join`: a run of a game that goes straight to a room, and ends as it leaves."""

import argparse

from tickwork.hosts.net.client.tokens import token_for
from tickwork.hosts.net.transport import Invitation, InvitationError
from tickwork.hosts.supervision import launcher
from tickwork.hosts.supervision.plan import Joining
from tickwork.messages.errors import ContentError

# The flags of `run` that the server decides, or that would take a world out of its match.
_UNUSED = {
    "seed": 0, "ticks": None, "level": None, "load": None, "slot": None, "save": None,
    "state": None, "watch": False, "unpaced": False,
}  # fmt: skip


def run(flags: argparse.Namespace) -> int:
    try:
        invitation = Invitation.parse(" ".join(flags.code))
    except InvitationError as error:
        raise ContentError(str(error)) from None
    joining = Joining(
        str(invitation),
        flags.player_name,
        spectates=flags.spectate,
        readies=not (flags.spectate or flags.wait),
        is_whole_run=True,
        # Taken by this process, so that it stays this player's from one kernel to the next.
        token=token_for(invitation, flags.player_name),
    )
    return launcher.run(argparse.Namespace(**vars(flags), **_UNUSED), joining=joining)
