"""The bindings that a user has chosen for a game, in a file that they may also edit."""

import re
from collections.abc import Iterable, Iterator, Mapping
from itertools import count
from pathlib import Path
from typing import Any, cast

from platformdirs import user_config_path

from tickwork.content.user_files import folder_name, make_folders, write_atomically
from tickwork.content.ways import (
    DEVICES,
    Device,
    Socket,
    Way,
    bindings_of_ways,
    read_ways,
    socket_of,
    ways_of,
    written,
)
from tickwork.messages.documents import read_toml
from tickwork.messages.errors import ContentError, suggest
from tickwork.messages.game import Binding, GameInfo
from tickwork.messages.keys import known

# None goes back to what the game declared.
Changes = Mapping[Socket, list[Way] | None]


class UserBindings:
    """A part of the file that is wrong is told in `problems`, and the game's own stands for it."""

    def __init__(self, game: GameInfo) -> None:
        self._game = game
        folder = user_config_path("tickwork", appauthor=False) / "games" / folder_name(game.name)
        self.path = folder / "controls.toml"
        self.chosen: dict[Socket, list[Way]] = {}
        self.problems: list[str] = []
        self.is_unreadable = False
        self._read()

    def bindings(self) -> list[Binding]:
        kept = [each for each in self._game.bindings if socket_of(each) not in self.chosen]
        return kept + [b for pair in self.chosen.items() for b in bindings_of_ways(*pair)]

    def ways(self, socket: Socket) -> list[Way]:
        if socket in self.chosen:
            return self.chosen[socket]
        return ways_of(self._game.bindings, socket, self._game.controls[socket[1]] == "axis")

    def sockets(self, player: int | None = None, control: str | None = None) -> list[Socket]:
        """All of the game's, or those of one player, one control or both."""
        return [
            (number, name, device)
            for number in range(self._game.players)
            for name in self._game.controls
            for device in DEVICES
            if player in (None, number) and control in (None, name)
        ]

    def control_named(self, name: str) -> str:
        if name in self._game.controls:
            return name
        by_folded = {"_".join(each.lower().split()): each for each in self._game.controls}
        return by_folded[known(name, by_folded, "control")]

    def change(self, changes: Changes) -> Path | None:
        """Make and write `changes`. If the file was unreadable, returns where it is now kept.

        Raises `ContentError` if it cannot be written. The changes then last as long as this does.
        """
        for socket, ways in changes.items():
            self.chosen.pop(socket, None)
            if ways is not None:
                self.chosen[socket] = ways
        try:
            return self._write(changes)
        except OSError as error:
            raise ContentError(f"{self.path}: cannot write it: {error.strerror}") from None

    def _read(self) -> None:
        try:
            document = self._document()
        except ContentError as error:
            self.problems.append(str(error))
            self.is_unreadable = True
            return
        for heading, table in document.items():
            player = _player_of(heading)
            if player is None or player >= self._game.players or not isinstance(table, dict):
                headings = [f"[player_{number}]" for number in range(self._game.players)]
                cause = f"this is not a player's heading. {suggest(f'[{heading}]', headings)}"
                self.problems.append(f"{self.path}: {heading}: {cause}")
                continue
            for name, entry in table.items():
                try:
                    self.chosen |= dict(self._entry(player, self.control_named(name), entry))
                except ContentError as error:
                    self.problems.append(f"{self.path}: {heading}.{name}: {error}")

    def _document(self) -> dict[str, Any]:
        try:
            return read_toml(self.path) if self.path.exists() else {}
        except OSError as error:
            raise ContentError(f"{self.path}: {error.strerror}") from None

    def _entry(self, player: int, control: str, entry: Any) -> Iterator[tuple[Socket, list[Way]]]:
        for word, given in _by_device(entry).items():
            device = cast(Device, known(word, DEVICES, "setting"))
            is_axis = self._game.controls[control] == "axis"
            yield (player, control, device), read_ways(given, device, is_axis)

    def _write(self, changes: Changes) -> Path | None:
        """Into the file as it is now, so that comments and edits made since the start survive."""
        import tomlkit  # slow to import, and most runs change nothing

        exists, kept = self.path.exists(), None
        if not exists and all(ways is None for ways in changes.values()):
            return None
        try:
            self._document()
            document = tomlkit.parse(self.path.read_text("utf-8-sig") if exists else "")
        except (ContentError, ValueError):
            names = (self.path.with_name(f"controls.unreadable-{n}.toml") for n in count(1))
            kept = self.path.rename(next(name for name in names if not name.exists()))
            document, changes = tomlkit.document(), self.chosen
        for (player, control, device), ways in changes.items():
            heading = next((h for h in document if _player_of(h) == player), f"player_{player}")
            if not isinstance(document.get(heading), dict):
                if ways is None:
                    continue
                document[heading] = tomlkit.table()
            table: Any = document[heading]
            name = self._spelling(table, control)
            entry = tomlkit.inline_table()
            entry.update(_by_device(table.unwrap().get(name, {})))
            entry.pop(device, None)
            if ways is not None:
                entry[device] = written(ways)
            if entry:
                table[name] = entry
            else:
                table.pop(name, None)
        make_folders(self.path.parent)
        write_atomically(self.path, tomlkit.dumps(document).encode())
        return kept

    def _spelling(self, names: Iterable[str], control: str) -> str:
        """The file's own, if it has the control."""
        for name in reversed(list(names)):
            try:
                if self.control_named(name) == control:
                    return name
            except ContentError:
                continue
        return control


def _player_of(heading: str) -> int | None:
    match = re.fullmatch(r"player[ _-]?([0-9]{1,3})", heading.strip().lower())
    return int(match[1]) if match else None


def _by_device(entry: Any) -> dict[str, Any]:
    """Names on their own are keys."""
    if not isinstance(entry, dict):
        return {"keys": entry}
    folded = {word.strip().lower(): given for word, given in entry.items()}
    return {"keys" if word == "key" else word: given for word, given in folded.items()}
