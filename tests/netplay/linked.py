"""A listener and its clients on a simulated network."""

from tickwork.hosts.net.transport import Identity, Listener, SimulatedNetwork, dial

FRAME_NS = 16_666_667
SERVER = ("127.0.0.1", 7000)
BAD = {"delay_ms": 75, "jitter_ms": 10, "loss": 0.1, "duplication": 0.05, "reordering": 0.05}


class Linked:
    def __init__(self, seed=0, **conditions):
        self.network = SimulatedNetwork(seed, **conditions)
        self.wire = self.network.record()
        self.identity = Identity.generate()
        self.socket = self.network.open(SERVER)
        self.restart()
        self.invitation = self.listener.invite(5, SERVER)
        self.opened = []
        self.clients = []

    def restart(self):
        self.listener = Listener(self.socket, self.network.clock, self.identity)

    def dial(self, invitation=None):
        self.client_socket = self.network.open()
        client = dial(self.client_socket, self.network.clock, invitation or self.invitation)
        self.clients.append(client)
        return client

    def connect(self):
        """The client's end of a new link, and the server's."""
        before = len(self.opened)
        client = self.dial()
        self.until(lambda: len(self.opened) > before)
        return client, self.opened[-1][1]

    def step(self, frames=1):
        for _ in range(frames):
            self.network.advance(FRAME_NS)
            self.opened += self.listener.poll()
            self.listener.flush()
            for client in self.clients:
                client.poll()
                client.flush()

    def until(self, condition, seconds=30):
        """How many simulated seconds it took."""
        for frame in range(seconds * 60):
            if condition():
                return frame / 60
            self.step()
        raise AssertionError(f"not within {seconds} simulated seconds")

    def gather(self, link, count):
        messages = []
        self.until(lambda: messages.extend(link.receive()) or len(messages) >= count)
        return messages
