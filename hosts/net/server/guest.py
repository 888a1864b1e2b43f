"""One connection to a room."""

from hashlib import sha256

from tickwork.hosts.net.allowance import Allowance
from tickwork.hosts.net.links import Link
from tickwork.hosts.net.messages import Farewell, Hello, say
from tickwork.hosts.net.server.options import SECOND_NS
from tickwork.messages.lobby import NAME_LENGTH_MAX, plain_line

MESSAGES_PER_SECOND = 300
# Each of these can cost a snapshot, or a message to everyone.
TALK_PER_SECOND = 5


class Guest:
    def __init__(self, link: Link, now_ns: int) -> None:
        self.link = link
        self.came_ns = now_ns
        self.is_admitted = self.was_told_files = self.is_ready = self.has_settled = False
        # Whether the log has told of it, as a player or a spectator.
        self.has_joined = False
        self.name = self.token = ""
        self.player: int | None = None
        # What it has asked for. One that wants a seat watches until there is one.
        self.spectates = False
        self.wanted_seat: int | None = None
        self.epoch = 0
        self.messages = Allowance(MESSAGES_PER_SECOND / SECOND_NS, 10 * MESSAGES_PER_SECOND)
        self.talk = Allowance(TALK_PER_SECOND / SECOND_NS, 10 * TALK_PER_SECOND)

    def introduce(self, hello: Hello) -> None:
        self.name = plain_line(hello.name, NAME_LENGTH_MAX)
        # Only a hash is kept, so a state folder opens no seat.
        self.token = sha256(hello.token).hexdigest() if hello.token else ""
        self.spectates, self.wanted_seat = hello.spectates, hello.seat

    def send_away(self, reason: str, is_final: bool = True) -> None:
        if not self.link.ended:
            say(self.link, Farewell(reason[:2000], is_final))
            self.link.close(reason[:200])
