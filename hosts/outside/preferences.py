"""Keeping a user's settings, and applying those that are the engine's own."""

from typing import TYPE_CHECKING, Any

from tickwork.hosts.outside.changes import Changes, places_changed
from tickwork.hosts.outside.kept import Settings, kind_of
from tickwork.hosts.outside.store import Document, Place, Store, patch
from tickwork.hosts.outside.users import users_file
from tickwork.kernel.systems.typed import forms
from tickwork.messages import protocol
from tickwork.messages.documents import DOCUMENT_BYTES_MAX, parse_toml
from tickwork.messages.errors import ContentError, suggest

if TYPE_CHECKING:
    from tickwork.hosts.ticking.session import Session


def _folded(name: str) -> str:
    return "_".join(name.lower().replace("-", " ").split())


class SettingsFile(Store):
    BYTES_MAX = DOCUMENT_BYTES_MAX

    def parse(self, data: bytes) -> Document:
        return parse_toml(data, self.path)

    def edited(self, data: bytes, values: Document, places: set[Place]) -> bytes:
        """Comments and spellings stay. A new file shows what else could be set."""
        import tomlkit  # slow to import, and most runs change nothing

        spellings = {_folded(name): name for name in self.parse(data)}
        spelled = {name: spellings.get(_folded(name), name) for name in values}
        text = data.decode("utf-8-sig")
        if not data:
            rest = {n: v for n, v in values.items() if (n, None) not in places and v is not None}
            text = "".join(f"# {line}\n" for line in tomlkit.dumps(rest).splitlines())
        try:
            document = tomlkit.parse(text)
        except ValueError as error:
            raise ContentError(str(error)) from None
        for name in (name for name, _ in places if values.get(name, ...) is None):
            document.pop(spelled[name], None)
        given = {spelled[name]: value for name, value in values.items() if value is not None}
        patch(document, given, {(spelled.get(name, name), key) for name, key in places})
        return tomlkit.dumps(document).encode()


class Preferences:
    def __init__(self, session: "Session") -> None:
        self._session, self._hub = session, session.hub
        self.file: SettingsFile | None = None
        self.settings: Any = None
        # The file's values, and over them those that this run has changed.
        self._held: Document = {}
        # Whether the window was fullscreen, when it last said.
        self._window: bool | None = None

    def follow_game(self) -> None:
        game = self._session.simulation.game
        kind = kind_of(game, Settings)
        if kind is None or type(self.settings) is kind:
            self.settings = kind and self.settings
            return
        self.file = self.file or self._open(game.name, kind)
        names = {_folded(name): name for name in forms.hints_of(kind)}
        self._held = {names.get(_folded(name), name): v for name, v in self._held.items()}
        game.settings = self.settings = self.file.fit(self._held, kind)
        self._changes = Changes(self.settings)
        self._announce()

    def _open(self, game_name: str, kind: type) -> SettingsFile:
        from platformdirs import user_config_path  # slow to import

        user = self._session.link.plan.settings.settings_of
        path = users_file(user_config_path("tickwork", False), game_name, user, "settings.toml")
        file = SettingsFile(path if user else None)
        self._held, names = file.read(), forms.hints_of(kind)
        known = set(map(_folded, names))
        for name in [name for name in self._held if _folded(name) not in known][:8]:
            file.notices.put(f"{path}: there is no setting {name!r}. {suggest(name, names)}")
        return file

    def poll(self) -> None:
        assert self.file
        shown = self._follow_window()
        before = dict(self._changes.values)
        if changed := self._changes.look_at(self.settings):
            self._held |= changed
            self.file.change(self._changes.values, places_changed(before, changed))
            self._announce()
            if "fullscreen" in changed and not shown:
                self._hub.windows.toggle_fullscreen()

    def _follow_window(self) -> bool:
        """F11 changes the setting too. How a window opens, as with --fullscreen, is not kept."""
        place = next((p.viewing.window for p in self._hub.watchers if p.viewing.window), None)
        if place is None or place.fullscreen == self._window:
            return False
        is_first, self._window = self._window is None, place.fullscreen
        self.settings.fullscreen = place.fullscreen
        if is_first:
            self._changes.overlook("fullscreen", place.fullscreen)
        return True

    def _announce(self) -> None:
        own = self.settings
        volumes = float(own.volume * own.music_volume), float(own.volume * own.effects_volume)
        self._hub.prefer(protocol.Preferences(*volumes, bool(own.fullscreen)))
