"""A server's state folder: its identity, its rooms' seats, and a journal for each match."""

import shutil
from pathlib import Path
from typing import Annotated, TypeVar

import msgspec
from msgspec import Meta, Struct

from tickwork.content.user_files import write_atomically
from tickwork.hosts.net.transport import Identity
from tickwork.hosts.recordings.state_folder import StateFolder
from tickwork.messages.errors import ContentError

T = TypeVar("T")
_Count = Annotated[int, Meta(ge=0, lt=2**31)]


class Holder(Struct):
    seat: _Count
    name: str
    token: str
    is_awaited: bool
    is_reserved: bool = False


class KeptRoom(Struct):
    # Of its last match.
    number: _Count = 0
    is_playing: bool = False
    holders: list[Holder] = []


class KeptServer(Struct):
    game: str
    secret: Annotated[bytes, Meta(min_length=32, max_length=32)]
    incarnation: _Count
    rooms: _Count
    port: _Count


def kept_server(folder: Path) -> KeptServer | None:
    return _read(folder / "server" / "server.json", KeptServer)


class Keeping:
    def __init__(self, folder: Path, game: str, rooms: int, port: int) -> None:
        self.path = folder / "server"
        # Only for its lock.
        self._folder = StateFolder(folder, durable=True)
        try:
            self.server = self._next_start(folder, game, rooms, port)
        except BaseException:
            self.close()
            raise

    def _next_start(self, folder: Path, game: str, rooms: int, port: int) -> KeptServer:
        last = kept_server(folder) or KeptServer(game, Identity.generate().secret, 0, rooms, port)
        if last.game != game:
            raise ContentError(
                f"{folder}: this is the state of {last.game!r}, not of {game!r}. Name another "
                "folder."
            )
        server = KeptServer(game, last.secret, last.incarnation + 1, max(rooms, last.rooms), port)
        try:
            # It holds the key, and all that a match hides from its players.
            self.path.mkdir(0o700, exist_ok=True)
            write_atomically(self.path / "server.json", msgspec.json.encode(server))
        except OSError as error:
            raise ContentError(f"{folder}: cannot keep state here: {error.strerror}") from None
        return server

    def room(self, index: int) -> KeptRoom:
        return _read(self._room_file(index), KeptRoom) or KeptRoom()

    def write_room(self, index: int, room: KeptRoom) -> None:
        write_atomically(self._room_file(index), msgspec.json.encode(room))
        if not room.is_playing:
            self.clear_match(index)

    def match_folder(self, index: int) -> Path:
        return self.path / f"room-{index + 1}"

    def clear_match(self, index: int) -> None:
        shutil.rmtree(self.match_folder(index), ignore_errors=True)

    def _room_file(self, index: int) -> Path:
        return self.path / f"room-{index + 1}.json"

    def close(self) -> None:
        self._folder.close()


def _read(path: Path, kind: type[T]) -> T | None:
    try:
        return msgspec.json.decode(path.read_bytes(), type=kind)
    except (FileNotFoundError, NotADirectoryError):
        return None
    except OSError as error:
        raise ContentError(f"{path}: {error.strerror}") from None
    except (ValueError, msgspec.DecodeError) as error:
        raise ContentError(f"{path}: the file is damaged: {error}. Name another folder.") from None
