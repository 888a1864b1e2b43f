"""Reading any kind of artist's file in full, to say what it is or what is wrong with it."""

from collections.abc import Callable, Iterable
from itertools import chain
from pathlib import PurePosixPath

from msgspec import Raw

from tickwork.content.assets import RULES_SUFFIX, SUFFIXES
from tickwork.content.files import Content
from tickwork.content.fonts import FONT_SUFFIXES, describe_font
from tickwork.content.images import decode_image
from tickwork.content.maps.ldtk import read_project
from tickwork.content.maps.tiled import read_map, read_template, read_tileset
from tickwork.content.pictures import Picture
from tickwork.content.prefabs import read_prefab
from tickwork.content.reading import Flaw, Source, parse_json
from tickwork.content.sheets import read_sheet
from tickwork.content.worldgen.checking import Checker
from tickwork.content.worldgen.paths import MISNAMED
from tickwork.messages.errors import ContentError
from tickwork.messages.wording import counted


class Inspector:
    """Looks at files on disk. Unless `strict`, it passes over JSON that is the game's own data."""

    def __init__(self, content: Content, strict: bool = False) -> None:
        self._content, self._strict = content, strict
        self.place = content.place
        self._worldgen = Checker(content, alone=strict)
        self._sizes: dict[str, tuple[int, int]] = {}

    def _has(self, path: str) -> bool:
        """False for a pipe, whose reading might never end, and for a name too long to look up."""
        return self._content.has(path)

    def read(self, path: str) -> bytes:
        if not self._has(path):
            raise ContentError(f"{self.place(path)}: there is no such file")
        return self._content.read(path)

    def _size(self, path: str) -> tuple[int, int]:
        if path not in self._sizes:
            pixels = decode_image(str(self.place(path)), self.read(path))
            self._sizes[path] = pixels.shape[1], pixels.shape[0]
        return self._sizes[path]

    def _check_pictures(self, pictures: Iterable[Picture]) -> None:
        for image, rect, _ in pictures:
            if image not in self._sizes and not self._has(image):
                raise ContentError(
                    f"its image {self.place(image)} is missing. Put the file there, or "
                    "mend the path."
                )
            width, height = self._size(image)
            if rect.x >= width or rect.y >= height:
                raise ContentError(
                    f"it has a tile at {rect.x:g}, {rect.y:g} of {self.place(image)}, "
                    f"which is only {width}x{height}. Open it in its editor and save it again."
                )

    def image(self, path: str) -> str:
        return "image, {}x{}".format(*self._size(path))

    def heightmap(self, path: str) -> str:
        from tickwork.content.land.heightmaps import read_heightmap

        values = read_heightmap(str(self.place(path)), self.read(path))
        return f"height map, {values.shape[1]}x{values.shape[0]}, {8 * values.itemsize} bits"

    def model(self, path: str) -> str:
        from tickwork.content.models.library import read_model

        found = read_model(path, self.read, self.place)
        textures = (each for part in found.primitives for each in part.material.textures)
        for image in dict.fromkeys(each.image for each in textures if each):
            image.pixels()
        counts = (sum(len(part.triangles) for part in level) for level in found.levels)
        facts = ["model", " then ".join(counted(count, "triangle") for count in counts)]
        if found.clips:
            facts.append(f"clips {' '.join(repr(clip.name[:80]) for clip in found.clips)}")
        if found.rig and found.rig.morphs.names:
            facts.append(counted(len(found.rig.morphs.names), "morph target"))
        return "; ".join((", ".join(facts), *found.notes))

    def sky(self, path: str) -> str:
        from tickwork.content.skies import read_hdr, sun_of

        light = read_hdr(str(self.place(path)), self.read(path))
        return f"sky, {light.shape[1]}x{len(light)}, {'a' if sun_of(light) else 'no'} sun"

    def sound(self, path: str) -> str:
        from tickwork.content.sounds import decode_sound  # a game without sounds skips libsndfile

        sound = decode_sound(self.read(path), str(self.place(path)))
        return f"sound, {sound.samples.shape[1] / sound.rate_hz:.2f} s at {sound.rate_hz} Hz"

    def map(self, path: str) -> str:
        found = read_map(path, self.read, self.place)
        self._check_pictures(chain(found.pictures(), *(t.pictures() for t in found.tilesets)))
        size = "infinite" if found.infinite else f"{found.grid.columns}x{found.grid.rows}"
        layers = counted(len(list(found.flat_layers())), "layer")
        return f"map, {found.grid.orientation}, {size}, {layers}"

    def tileset(self, path: str) -> str:
        found = read_tileset(path, self.read, self.place)
        self._check_pictures(found.pictures())
        return f"tileset, {counted(len(found.tiles), 'tile')}"

    def template(self, path: str) -> str:
        found = read_template(path, self.read, self.place)
        self._check_pictures([found.tile.picture] if found.tile and found.tile.picture else [])
        return f"template, {found.shape}"

    def project(self, path: str) -> str:
        levels = read_project(path, self.read, self.place)
        self._check_pictures(picture for level in levels for picture in level.pictures())
        return f"LDtk project, {counted(len(levels), 'level')}"

    def sheet(self, path: str) -> str:
        found = read_sheet(path, self.read, self.place)
        self._size(found.image)
        return f"sheet, {counted(len(found.frames), 'frame')}, {counted(len(found.tags), 'tag')}"

    def font(self, path: str) -> str:
        return describe_font(path, self.read, self.place)

    def animations(self, path: str) -> str:
        from tickwork.content.animations.declared import read_animations

        return f"animations, {counted(len(read_animations(path, self.read, self.place)), 'clip')}"

    def prefab(self, path: str) -> str:
        read_prefab(Source(path, self.read, self.place))
        return "prefab, whose components are checked with its game"

    def rules(self, path: str) -> str | None:
        from tickwork.content.rules.checking import describe_rules

        return describe_rules(self._content, path, alone=self._strict)

    def is_sheet(self, path: str) -> bool:
        source = Source(path, self.read, self.place)
        with source.blamed():
            return set(parse_json(source.read(), dict[str, Raw])) >= _SHEET_KEYS

    def json(self, path: str) -> str | None:
        source = Source(path, self.read, self.place)
        if described := self._worldgen.describe(source):
            return described
        with source.blamed():
            data = source.read()
            is_object = data.lstrip(b"\xef\xbb\xbf \t\r\n").startswith(b"{")
            keys = parse_json(data, dict[str, Raw]) if is_object or self._strict else {}
            for marks, inspect in _JSON_KINDS:
                if marks <= set(keys):
                    return inspect(self, path)
            if self._strict and "uuid" in keys and keys.keys() & {"obstacles", "frames"}:
                raise Flaw(MISNAMED)
            if self._strict and {"version", "entities"} <= keys.keys():
                raise Flaw("a world file's name ends in .world.json. Rename it.")
            if self._strict:
                raise Flaw("this is not from Tiled, LDtk or Aseprite. Export it from one of them.")
        return None


Inspect = Callable[[Inspector, str], str | None]
_SHEET_KEYS = {"frames", "meta"}
# All three editors may save as `.json`. These keys tell their files apart.
_JSON_KINDS: list[tuple[set[str], Inspect]] = [
    (_SHEET_KEYS, Inspector.sheet),
    ({"defs", "jsonVersion"}, Inspector.project),
    ({"layers", "tilesets"}, Inspector.map),
    ({"tilewidth", "tilecount"}, Inspector.tileset),
    ({"object", "type"}, Inspector.template),
]
# By suffix, or by folder and suffix (`animations/.toml`) for a kind that only its place tells.
INSPECTORS: dict[str, Inspect] = {
    **dict.fromkeys(SUFFIXES["images"], Inspector.image),
    **dict.fromkeys(SUFFIXES["sounds"], Inspector.sound),
    **dict.fromkeys((".tmx", ".tmj"), Inspector.map),
    **dict.fromkeys((".tsx", ".tsj"), Inspector.tileset),
    **dict.fromkeys((".tx", ".tj"), Inspector.template),
    **dict.fromkeys(FONT_SUFFIXES, Inspector.font),
    **dict.fromkeys(("heights/.png", ".r16"), Inspector.heightmap),
    **dict.fromkeys((".gltf", ".glb"), Inspector.model),
    "animations/.toml": Inspector.animations,
    "prefabs/.toml": Inspector.prefab,
    RULES_SUFFIX: Inspector.rules,
    ".hdr": Inspector.sky,
    ".ldtk": Inspector.project,
    ".json": Inspector.json,
}


def inspector_of(path: str) -> Inspect | None:
    """`path` is in the game's folder."""
    folder, suffix = path.lower().partition("/")[0], PurePosixPath(path).suffix.lower()
    return INSPECTORS.get(f"{folder}/{suffix}") or INSPECTORS.get(suffix)
