"""From a game's content to its library. A bad file becomes a problem, and the rest load."""

from typing import TypeVar
from weakref import WeakKeyDictionary

from msgspec.structs import replace

from tickwork.content.files import Content
from tickwork.content.reading import Flaw
from tickwork.content.worldgen import documents
from tickwork.content.worldgen.definitions import Config, Frame, Level
from tickwork.content.worldgen.library import Library, Problem
from tickwork.content.worldgen.paths import (
    MISNAMED,
    OWN_FOLDER,
    Kind,
    in_loading_order,
    is_misnamed,
)
from tickwork.content.worldgen.pictures import Pictures

Defined = TypeVar("Defined", Frame, Level)
_LIBRARIES: WeakKeyDictionary[Content, Library] = WeakKeyDictionary()
_KINDS: tuple[Kind, ...] = ("config", "frame", "level")


def library_of(content: Content) -> Library:
    if (library := _LIBRARIES.get(content)) is None:
        content.pin_assets()
        library = _LIBRARIES[content] = _Loader(content).load()
    return library


def report(content: Content) -> list[str]:
    """A line for each problem, with its file as the user knows it."""
    return [
        f"{'skipped ' * problem.skipped}{content.place(problem.file)}: {problem.detail}"
        for problem in library_of(content).problems
    ]


class _Loader:
    def __init__(self, content: Content) -> None:
        self._content = content
        self._frames: dict[str, Frame] = {}
        self._levels: dict[str, Level] = {}
        # By folder, with its closing slash.
        self._configs: dict[str, Config] = {}
        self._problems: list[Problem] = []

    def load(self) -> Library:
        hashes = self._content.hashes
        paths = in_loading_order(hashes)
        self._problems += [Problem(path, "", MISNAMED) for path in paths[None] if is_misnamed(path)]
        for kind, take in zip(_KINDS, (self._config, self._frame, self._level), strict=True):
            for path in paths[kind]:
                try:
                    take(path, self._content.read(path))
                except Flaw as flaw:
                    self._problems.append(Problem(path, ": ".join(flaw.places), str(flaw)))
        pictures = Pictures(hashes, self._content.blobs)
        return Library(self._frames, self._levels, self._own_config(), self._problems, pictures)

    def _own_config(self) -> Config:
        return self._configs.get(OWN_FOLDER) or Config()

    def _config(self, path: str, data: bytes) -> None:
        self._configs[path[: path.rindex("/") + 1]] = documents.read_config(data)

    def _config_above(self, path: str) -> Config:
        """The nearest, so a mod's own frames are as wide as their author meant."""
        while path := path.rpartition("/")[0]:
            if config := self._configs.get(f"{path}/"):
                return config
        return self._own_config()

    def _frame(self, path: str, data: bytes) -> None:
        width = self._config_above(path).frame_width_default
        _enter(self._frames, documents.read_frame(data, path, width))

    def _level(self, path: str, data: bytes) -> None:
        level = documents.read_level(data, path)
        present = tuple(uuid for uuid in level.listed if uuid in self._frames)
        _enter(self._levels, replace(level, frames=present))
        missing: dict[str, int] = {}
        for index, uuid in enumerate(level.listed):
            if uuid not in self._frames:
                missing.setdefault(uuid, index)
        for uuid, index in missing.items():
            cause = f"no frame has the UUID {uuid!r}, so the level goes without it. Add or mend it."
            self._problems.append(Problem(path, f"frames[{index}]", cause, skipped=False))


def _enter(known: dict[str, Defined], defined: Defined) -> None:
    if (first := known.setdefault(defined.uuid, defined)) is not defined:
        raise Flaw(f"{first.path} has {defined.uuid!r} already. Give this a new one.", "uuid")
