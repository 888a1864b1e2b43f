"""What a room does with each message from a guest, none of which it trusts."""

from typing import TYPE_CHECKING

from tickwork.hosts.net import messages
from tickwork.hosts.net.fingerprint import engine
from tickwork.hosts.net.messages import MODE, ORDERS, TALK, Files, Hello, say
from tickwork.hosts.net.server.guest import Guest
from tickwork.messages.errors import ProtocolError
from tickwork.messages.lobby import plain_line

if TYPE_CHECKING:
    from tickwork.hosts.net.server.room import Room

_TALK_BYTES_MAX = 8192


def hear(room: "Room", guest: Guest, now_ns: int) -> None:
    try:
        for message in guest.link.receive():
            if guest not in room.guests:
                return
            _take(room, guest, message, now_ns)
    except ProtocolError as error:
        text = f"{guest.name or 'a guest'} is sent away: {plain_line(str(error), 300)}"
        room.tell(text, "refusal", "warning", name=guest.name or None)
        room.send_away(guest, f"The server refused a message: {error}")
    if guest.link.ended:
        room.remove(guest, may_return=True)


def _take(room: "Room", guest: Guest, message: bytes, now_ns: int) -> None:
    kind, epoch, data = messages.split(message)
    if not (guest.talk if kind == TALK else guest.messages).spend(1, now_ns):
        raise ProtocolError("too many messages, too fast")
    if kind == TALK and len(data) <= _TALK_BYTES_MAX:
        _answer(room, guest, messages.read_client(data))
    elif kind not in (MODE, ORDERS):
        raise ProtocolError("a client cannot send that")
    elif room.contest and epoch == guest.epoch:
        room.contest.hear(guest, kind, data, now_ns)


def _answer(room: "Room", guest: Guest, talk: messages.FromClient) -> None:
    match talk:
        case messages.Leave():
            room.send_away(guest, "You have left.")
        case Hello() if not guest.is_admitted:
            _greet(room, guest, talk)
        case messages.Ready() if guest.is_admitted:
            guest.is_ready = talk.is_ready and not room.playing
        case messages.Sit() if guest.is_admitted:
            room.move(guest, talk)
        case messages.Settled():
            guest.has_settled = True
        case _:
            raise ProtocolError(f"{type(talk).__name__} is out of turn")
    room.has_news = True


def _greet(room: "Room", guest: Guest, hello: Hello) -> None:
    game, files = room.terms.game.name, room.terms.fingerprint
    if hello.engine != engine():
        ours = f"The server runs Tickwork {engine()}, and you run {hello.engine[:80]}."
        room.refuse(guest, f"{ours} Both need the same release.")
    elif hello.game != game:
        room.refuse(guest, f"The server plays {game}, not {hello.game[:80]}.")
    elif hello.content == files.digest:
        room.admit(guest, hello)
    elif guest.was_told_files:
        raise ProtocolError("its files are not the server's")
    else:
        guest.was_told_files = True
        room.note("Its files are not the server's.", "refusal", "warning")
        say(guest.link, Files(files.digest, files.hashes))
