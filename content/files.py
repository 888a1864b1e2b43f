"""A game's files, read once and named by hash, so that later edits cannot reach a run."""

from collections.abc import Mapping
from contextlib import suppress
from hashlib import sha256
from pathlib import Path

from tickwork.content.assets import SUFFIXES, asset_folders, map_paths, sheet_paths
from tickwork.messages.errors import ContentError

FILE_BYTES_MAX = 256 * 2**20
CONTENT_BYTES_MAX = 2**31
FILES_MAX = 65_536


class Content:
    """The files under `folder`, each pinned by its first read. With no folder, just `files`."""

    def __init__(self, folder: Path | None, files: Mapping[str, bytes] = {}) -> None:
        self.folder = folder
        self.hashes: dict[str, str] = {}
        self.blobs: dict[str, bytes] = {}
        self._size_bytes = 0
        self._assets_pinned = folder is None or bool(files)
        for path, data in files.items():
            self._pin(path, data)

    def place(self, path: str) -> Path:
        """The path to show to the user."""
        return (self.folder or Path()) / path

    def has(self, path: str) -> bool:
        return path in self.hashes or (self.folder is not None and self.place(path).is_file())

    def has_code_in(self, folder: str) -> bool:
        if self.folder is not None:
            return any(self.place(folder).glob("*.py"))
        return any(path.startswith(f"{folder}/") and path.endswith(".py") for path in self.hashes)

    def read(self, path: str) -> bytes:
        if path not in self.hashes:
            self._pin(path, self._from_disk(self.place(path)))
        return self.blobs[self.hashes[path]]

    def pin_assets(self) -> None:
        """Read the asset folders, and no others: a one-file game may lie among anything."""
        if self._assets_pinned:
            return
        folders = asset_folders(self.has("game.toml"))
        for folder in sorted(self.place("").iterdir()):
            kind = folder.name.lower()
            for file in sorted(folder.rglob("*")) if kind in folders else ():
                inside = file.relative_to(folder)
                hidden = any(part.startswith(".") for part in inside.parts)
                if file.suffix.lower() in folders[kind] and file.is_file() and not hidden:
                    path = f"{kind}/{inside.with_suffix(file.suffix.lower()).as_posix()}"
                    if path not in self.hashes:
                        self._pin(path, self._from_disk(file))
        self._pin_what_is_named()
        self._assets_pinned = True

    def read_named(self, path: str) -> bytes:
        """A file that a map or a sheet names."""
        # Or it could pull the game's Python, or any private file, into recordings.
        if Path(path).suffix.lower() not in SUFFIXES["maps"]:
            raise ContentError(f"{self.place(path)}: it is not an image or an editor's file")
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

    def _from_disk(self, file: Path) -> bytes:
        if self.folder is None:
            raise ContentError(f"{file}: the game has no such file")
        try:
            if file.stat().st_size > FILE_BYTES_MAX:
                raise ContentError(f"{file}: it is over the limit of {FILE_BYTES_MAX} bytes")
            if file.suffix != ".py" and not file.resolve().is_relative_to(self.folder.resolve()):
                raise ContentError(f"{file}: it links outside the game's folder. Copy it in.")
            return file.read_bytes()
        except OSError as error:
            raise ContentError(f"{file}: {error.strerror}") from None

    def _pin(self, path: str, data: bytes) -> None:
        self._size_bytes += len(data)
        if self._size_bytes > CONTENT_BYTES_MAX or len(self.hashes) == FILES_MAX:
            raise ContentError(
                f"{self.place(path)}: a game may have {FILES_MAX} files and "
                f"{CONTENT_BYTES_MAX} bytes at most"
            )
        self.hashes[path] = sha256(data).hexdigest()
        self.blobs[self.hashes[path]] = data
