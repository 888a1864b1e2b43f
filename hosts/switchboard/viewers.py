"""What follows from the state of the viewers' windows."""

from collections.abc import Sequence

from tickwork.hosts.switchboard.peers import Peer
from tickwork.messages.game import GameInfo
from tickwork.messages.protocol import PICTURE_SIDE_MAX

Size = tuple[float, float]


def picture_size(game: GameInfo, told: Size) -> Size | None:
    """The game's size, widened or heightened to the shape that a viewer has `told`."""
    if game.scaling != "expand":
        return None
    (width, height), aspect = game.size, told[0] / told[1]
    wide, high = (
        round(min(side, PICTURE_SIDE_MAX), 3) for side in (height * aspect, width / aspect)
    )
    size = max(width, wide), max(height, high)
    return None if size == game.size else size


def nobody_is_watching(watchers: Sequence[Peer]) -> bool:
    """Whether every viewer asks for a pause, and nobody from outside takes part."""
    return any(peer.viewing.pauses for peer in watchers) and all(
        peer.spec.placement != "remote" and (peer.viewing.pauses or not peer.subscription.drawing)
        for peer in watchers
    )
