"""A game's fonts by name."""

from collections.abc import Callable, Iterable
from functools import cache, partial
from pathlib import Path

from font_source_sans_pro import font_files_ttf

from tickwork.content.assets import asset_paths
from tickwork.content.fonts import FONT_SUFFIXES, open_font
from tickwork.content.fonts.face import Face
from tickwork.content.fonts.family import Family
from tickwork.content.fonts.outline import OutlineFace
from tickwork.content.reading import Read
from tickwork.messages.drawing import Text
from tickwork.messages.errors import ContentError, suggest

FAMILIES_MAX = 64
# Runs the first, now or later, and gives the second its result, or None after a `ContentError`.
Start = Callable[[Callable[[Read], Face], Callable[[Face | None], None]], None]


class Fonts:
    def __init__(self, files: Iterable[str], start: Start, report: Callable[[str], None]) -> None:
        listed = list(files)
        found = (file for suffix in FONT_SUFFIXES[::-1] for file in listed if file.endswith(suffix))
        self._paths, self._start, self._report = asset_paths(found, "fonts"), start, report
        self._default = _default_face()
        self._asked: set[str] = set()
        self._faces: dict[str, Face | None] = {}
        self._families: dict[tuple[str, ...], Family] = {}

    @property
    def revision(self) -> int:
        """Goes up when a font has loaded, or failed to."""
        return len(self._faces)

    def family(self, names: tuple[str, ...]) -> Family | None:
        """Those of `names` that can be had, then the default font. None while any is loading."""
        if names not in self._families:
            if not all([self._is_settled(name) for name in names]):  # noqa: C419 - start them all
                return None
            if len(self._families) == FAMILIES_MAX:
                del self._families[next(iter(self._families))]
            faces = filter(None, map(self._faces.get, names))
            self._families[names] = Family([*faces, self._default])
        return self._families[names]

    def _is_settled(self, name: str) -> bool:
        if name not in self._paths:
            self._report(f"fonts/: there is no font {name[:200]!r}. {suggest(name, self._paths)}")
            return True
        if name not in self._asked:
            self._asked.add(name)
            self._start(
                partial(open_font, self._paths[name]), partial(self._faces.__setitem__, name)
            )
        return name in self._faces


class Ruler:
    """Measures for those who do not draw. It is the renderer that reports a bad font."""

    def __init__(self, files: Iterable[str], read: Read) -> None:
        self._files, self._read_file = set(files), read
        self._fonts = Fonts(sorted(self._files), self._load, lambda _: None)

    def measure(self, text: Text) -> tuple[float, float]:
        """The width of its widest line, and its height."""
        family = self._fonts.family(text.font)
        assert family is not None
        block = family.block(text)
        return block.width * text.size, block.height * text.size

    def _load(self, work: Callable[[Read], Face], done: Callable[[Face | None], None]) -> None:
        try:
            done(work(self._read))
        except ContentError:
            done(None)

    def _read(self, path: str) -> bytes:
        if path not in self._files:
            raise ContentError(f"{path}: the game has no such file")
        return self._read_file(path)


@cache
def _default_face() -> Face:
    path = font_files_ttf["SourceSansPro"]
    return OutlineFace(path, Path(path).read_bytes())
