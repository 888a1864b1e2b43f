"""What goes to the services that have a window, and what comes from them."""

from collections.abc import Callable

from tickwork.hosts.switchboard.peers import Peer
from tickwork.messages import protocol


class Windows:
    def __init__(self, watchers: Callable[[], list[Peer]]) -> None:
        self._watchers = watchers
        # The one where a key was last pressed.
        self.owner: Peer | None = None

    def take(self, peer: Peer, events: list[protocol.WindowEvent]) -> None:
        self.owner = peer
        self._relay(events)

    def forget(self, peer: Peer) -> None:
        if peer is self.owner:
            self.owner = None
            self._relay([protocol.WindowEvent("blur", "", 0)])

    def toggle_fullscreen(self) -> bool:
        return self.tell(protocol.Command("toggle_fullscreen"))

    def photograph(self, name: str = "") -> bool:
        """By the window's owner, or else by the renderer. Whether there is either."""
        if self.tell(command := protocol.Command("photograph", name)):
            return True
        if render := next((peer for peer in self._watchers() if peer.name == "render"), None):
            render.send(command)
        return render is not None

    def tell(self, command: protocol.Command) -> bool:
        """The owner, or else the first window. Whether there is one."""
        for peer in (self.owner, *self._watchers()):
            if peer and peer.viewing.window:
                peer.send(command)
                return True
        return False

    def _relay(self, events: list[protocol.WindowEvent]) -> None:
        for peer in self._watchers():
            if peer.subscription.window_events:
                peer.send(protocol.WindowEvents(events))
