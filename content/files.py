"""A game's files, read once and named by hash, so that later edits cannot reach a run."""

from collections.abc import Iterator, Mapping
from contextlib import suppress
from functools import cached_property
from hashlib import sha256
from pathlib import Path

from tickwork.content.assets import SUFFIXES, asset_folders, map_paths, rules_paths, sheet_paths
from tickwork.content.mods import MODDED, OWN_MODS, ModChoice, Search
from tickwork.content.origins import (
    CONTENT_BYTES_MAX,
    FILE_BYTES_MAX,
    FILES_MAX,
    Folder,
    Origin,
    origin_at,
)
from tickwork.content.walking import pass_over, suffix_of, with_plain_suffix
from tickwork.messages.errors import ContentError

# Mods leave room for what the game reads later.
_SPARE_FILES, _SPARE_BYTES = 4096, FILE_BYTES_MAX


class Content:
    """The files in `folder`, or in the pack there, each pinned by its first read.

    `files` are what an earlier one pinned, with its mods. With no folder, they are all there is.
    """

    def __init__(
        self, folder: Path | None, files: Mapping[str, bytes] = {}, mods: ModChoice = OWN_MODS
    ) -> None:
        self.folder, self.mods = folder, mods
        self.hashes: dict[str, str] = {}
        self.blobs: dict[str, bytes] = {}
        # The game says its name as it is made, and mods wait for that.
        self.game_name: str | None = None
        self.takes_mods = self.has_worldgen = False
        # What was left out and why, and the folders outside the game that were looked in.
        self.skipped_mods: list[str] = []
        self.mod_folders: list[Path] = []
        self._places: dict[str, str] = {}
        self._size_bytes = 0
        self._is_restored = folder is None or bool(files)
        self._assets_pinned = self._mods_pinned = self._is_restored
        for path, data in files.items():
            self._pin(path, data)

    @cached_property
    def origin(self) -> Origin | None:
        return origin_at(self.folder) if self.folder else None

    @property
    def is_packed(self) -> bool:
        return not isinstance(self.origin, Folder | None)

    def place(self, path: str) -> Path:
        """The path to show to the user."""
        return (self.folder or Path()) / self._places.get(path, path)

    def has(self, path: str) -> bool:
        return path in self.hashes or (
            (origin := self._origin_of(path)) is not None and origin.has(path)
        )

    def has_code_in(self, folder: str) -> bool:
        if origin := self._origin_of(".py"):
            return origin.has_code_in(folder)
        return any(path.startswith(f"{folder}/") and path.endswith(".py") for path in self.hashes)

    def has_top_folder(self, name: str) -> bool:
        """Whether `pin_assets` has yet to read a folder of that name."""
        return not self._assets_pinned and name in self._top_names

    @cached_property
    def _top_names(self) -> set[str]:
        """Kept, since each new world asks."""
        return set(map(str.lower, self.origin.top_names() if self.origin else ()))

    def _origin_of(self, path: str) -> Origin | None:
        """A pack's Python was all pinned when it was trusted. The file may be another by now."""
        if self._is_restored and path.endswith(".py") and self.folder and self.folder.is_file():
            return None
        return self.origin

    def read(self, path: str) -> bytes:
        if path not in self.hashes:
            if not (origin := self._origin_of(path)):
                raise ContentError(f"{self.place(path)}: the game has no such file")
            self._pin(path, origin.read(path))
        return self.blobs[self.hashes[path]]

    def pin_assets(self) -> None:
        """Read the asset folders, and no others: a one-file game may lie among anything."""
        if not self._assets_pinned and self.origin:
            for path, file in self.asset_files():
                if path not in self.hashes:
                    self._pin_asset(self.origin, path, file)
            self._pin_what_is_named()
            self.has_worldgen = MODDED in map(str.lower, self.origin.top_names())
            self.takes_mods = self.has_worldgen or bool(rules_paths(self.hashes))
            self._assets_pinned = True
        if self.takes_mods and not self._mods_pinned and self.game_name is not None:
            self._pin_mods(self.game_name)

    def asset_files(self) -> Iterator[tuple[str, str]]:
        """Each asset's path as the game knows it, and as its folder spells it."""
        assert self.origin
        folders = asset_folders(self.has("game.toml"))
        for name in self.origin.top_names():
            kind = name.lower()
            for inside in self.origin.files_in(name, pass_over) if kind in folders else ():
                if suffix_of(inside) in folders[kind]:
                    yield f"{kind}/{with_plain_suffix(inside)}", f"{name}/{inside}"

    def choose_mods(self, mods: ModChoice) -> bool:
        """False if it is too late, as the game has had others."""
        if self._mods_pinned:
            return mods == self.mods
        self.mods = mods
        return True

    def _pin_asset(self, origin: Origin, path: str, file: str) -> None:
        try:
            if not file.isprintable():
                file.encode()
            data = origin.read(file)
        except (ContentError, UnicodeError) as error:
            unnamed = f"{str(self.place(file))!a}: its name is not UTF-8 text. Rename it."
            cause = str(error) if isinstance(error, ContentError) else unnamed
            if not path.startswith(f"{MODDED}/"):
                raise ContentError(cause) from None
            self.skipped_mods.append(cause)
        else:
            self._pin(path, data)

    def _pin_mods(self, game_name: str) -> None:
        assert self.folder and self.origin
        search = Search(
            max(FILES_MAX - _SPARE_FILES - len(self.hashes), 0),
            max(CONTENT_BYTES_MAX - _SPARE_BYTES - self._size_bytes, 0),
            bool(rules_paths(self.hashes)),
        )
        for path, place, data in search.files(self.mods, game_name, self.folder, self.origin):
            if path in self.hashes:
                search.skipped.append(f"{place}: it has the same name as {self.place(path)}")
            else:
                self._places[path] = place
                self._pin(path, data)
        self.skipped_mods += search.skipped
        self.mod_folders, self._mods_pinned = search.folders, True

    def read_named(self, path: str) -> bytes:
        """A file that a map or a sheet names."""
        # Or it could pull the game's Python, or any private file, into recordings.
        if Path(path).suffix.lower() not in SUFFIXES["maps"]:
            raise ContentError(f"{self.place(path)}: it is not an image or an editor's file")
        return self._read_if_there(path)

    def _read_if_there(self, path: str) -> bytes:
        with suppress(OSError):
            if self.has(path):
                return self.read(path)
        raise ContentError(f"{self.place(path)}: there is no such file")

    def _pin_what_is_named(self) -> None:
        """A bad file is passed over. The renderer says so, if it is ever shown."""
        for path in sheet_paths(self.hashes).values():
            from tickwork.content.sheets import read_sheet  # only a game with sheets pays

            with suppress(ContentError):
                read_sheet(path, self.read_named)
        for path in map_paths(self.hashes).values():
            from tickwork.content.maps.levels import pin_levels  # only a game with maps pays

            with suppress(ContentError):
                pin_levels(self, path)
        for path in [each for each in self.hashes if each.endswith((".gltf", ".glb"))]:
            from tickwork.content.models.gltf.reader import read_references  # and with models

            with suppress(ContentError):
                read_references(path, self._read_if_there)

    def pin(self, path: str, data: bytes) -> None:
        """A file that no folder has, in place of any that was pinned there."""
        self.unpin(path)
        self._pin(path, data)

    def unpin(self, path: str) -> None:
        if (old := self.hashes.pop(path, None)) is not None:
            self._size_bytes -= len(self.blobs[old])
            if old not in self.hashes.values():
                del self.blobs[old]

    def _pin(self, path: str, data: bytes) -> None:
        self._size_bytes += len(data)
        if self._size_bytes > CONTENT_BYTES_MAX or len(self.hashes) == FILES_MAX:
            raise ContentError(
                f"{self.place(path)}: a game may have {FILES_MAX} files and "
                f"{CONTENT_BYTES_MAX} bytes at most"
            )
        digest = sha256(data).hexdigest()
        # In this order, as another thread may be recording what `hashes` names.
        self.blobs[digest] = data
        self.hashes[path] = digest
