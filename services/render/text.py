"""Text as quads over a glyph atlas, rasterised at the size that it has on screen."""

from collections import deque
from collections.abc import Callable, Sequence

import numpy as np

from tickwork.content.fonts.face import Face
from tickwork.content.fonts.family import Family
from tickwork.content.fonts.library import Fonts
from tickwork.messages.drawing import Text
from tickwork.messages.errors import ContentError
from tickwork.messages.notices import Notices
from tickwork.services.render.atlas import Atlas
from tickwork.services.render.gpu import Gpu
from tickwork.services.render.loader import Loader
from tickwork.services.render.quads import (
    BITMAP_GLYPH,
    COLUMNS,
    GLYPH,
    KIND,
    Quads,
    anchor_shares,
    column,
    joined,
)

ATLAS_SIDE_MAX = 4096
# Larger text is magnified from this size, as a few such glyphs would fill the atlas.
RASTER_PX_MAX = 512
GLYPHS_MAX = 32_768
# A glyph's key is its number, then its size in quarter pixels, then its face.
_SIZE_SHIFT, _FACE_SHIFT = 24, 40
_LAST_KEY = 2**63 - 1
# Sums of advances vary in their last bit, which must not decide where half a pixel goes.
_HALF = 0.5 + 1e-6
# The words often stay while other shapes move. One set is the world's, and one the picture's.
_RECENT_MAX = 2


class Typesetter:
    def __init__(
        self, gpu: Gpu, loader: Loader, notices: Notices, beat: Callable[[], None]
    ) -> None:
        self._notices, self._beat = notices, beat
        self.fonts = Fonts(loader.files, loader.start, notices.say)
        self.atlas = Atlas(gpu, "rgba8unorm", ATLAS_SIDE_MAX)
        self._faces: list[Face] = []
        self.clear()

    def clear(self) -> None:
        """Empty the atlas. Every quad made so far is void."""
        self.atlas.clear()
        # In order, and for each its quad as it is with the pen at the origin.
        self._keys = np.array([_LAST_KEY])
        self._rows = np.zeros((1, COLUMNS), np.float32)
        # Whether a glyph has been left out for lack of room.
        self.overflowed = False
        self._recent: deque[tuple[tuple[object, ...], Quads]] = deque(maxlen=_RECENT_MAX)

    def quads(self, texts: Sequence[Text], scale: float) -> Quads:
        """Text whose font is still loading is left out."""
        key = scale, self.fonts.revision, texts
        made = next((quads for known, quads in self._recent if known == key), None)
        if made is None:
            self._recent.append((key, made := self._by_font(texts, scale)))
        return Quads(made.owners, made.rows.copy())

    def _by_font(self, texts: Sequence[Text], scale: float) -> Quads:
        fonts = [text.font for text in texts]
        if fonts.count(fonts[0]) == len(fonts):
            family = self.fonts.family(fonts[0])
            return self._set(family, texts, scale) if family else joined([])
        members: dict[tuple[str, ...], list[int]] = {}
        for index, names in enumerate(fonts):
            members.setdefault(names, []).append(index)
        parts = []
        for indices in members.values():
            owners, rows = self._by_font([texts[index] for index in indices], scale)
            parts.append(Quads(np.take(indices, owners), rows))
        return joined(parts)

    def _set(self, family: Family, texts: Sequence[Text], scale: float) -> Quads:
        layout, sizes = family.lay_out(texts, self._beat), column(texts, "size") * scale
        owners, quarters = layout.owners, _raster_quarters(sizes)
        native = np.array([face.native_px for face in family.faces])
        faces = np.array([self._number(face) << _FACE_SHIFT for face in family.faces])
        keys = (quarters << _SIZE_SHIFT).take(owners)
        if native.any():
            native = native.take(layout.faces)
            keys[native > 0] = 0
        rows = self._find(keys | faces.take(layout.faces) | layout.glyphs)

        glyph_sizes = sizes.take(owners)
        zooms = np.where((sizes >= 1) & (sizes <= RASTER_PX_MAX), 1, 4 * sizes / quarters)
        if native.any():
            rows[:, :4] *= np.where(native, glyph_sizes / native, zooms.take(owners))[:, None]
        elif (zooms != 1).any():
            rows[:, :4] *= zooms.take(owners)[:, None]
        shares = anchor_shares(texts)
        for axis, pens, extents in (0, layout.x, layout.widths), (1, layout.y, layout.heights):
            corner = column(texts, "xy"[axis]) * scale - extents * sizes * shares[:, axis]
            # Glyphs are crisp only on whole pixels. The shader snaps the corner, once the camera
            # has moved it, and in sixteenths it is the same to the bit for every glyph.
            at = np.floor(pens * glyph_sizes + _HALF) + (np.round(corner * 16) / 16).take(owners)
            at = at.astype(np.float32)
            rows[:, axis] += at
            rows[:, axis + 2] += at
        return Quads(owners, rows)

    def _number(self, face: Face) -> int:
        if face not in self._faces:
            self._faces.append(face)
        return self._faces.index(face)

    def _find(self, keys: np.ndarray) -> np.ndarray:
        places = self._keys.searchsorted(keys)
        if (missing := self._keys.take(places) != keys).any():
            new = np.unique(keys[missing])
            room = max(GLYPHS_MAX - len(self._keys), 0)
            rows = np.zeros((len(new), COLUMNS), np.float32)
            for row, key in zip(rows, new[:room].tolist(), strict=False):
                if not self.overflowed:
                    self._rasterise(key, row)
            self.overflowed |= len(new) > room
            at = self._keys.searchsorted(new)
            self._keys, self._rows = (
                np.insert(self._keys, at, new),
                np.insert(self._rows, at, rows, 0),
            )
            places = self._keys.searchsorted(keys)
        return self._rows.take(places, axis=0)

    def _rasterise(self, key: int, row: np.ndarray) -> None:
        self._beat()
        face, rest = divmod(key, 1 << _FACE_SHIFT)
        quarters, glyph = divmod(rest, 1 << _SIZE_SHIFT)
        try:
            ink = self._faces[face].ink(glyph, quarters / 4)
        except ContentError as error:
            self._notices.say(str(error))
            return
        region = ink and self.atlas.add(ink.pixels)
        if ink and region:
            x, y, width, height = region
            row[:4] = ink.left, ink.top, ink.left + width, ink.top + height
            row[4:8] = x, y, x + width, y + height
            row.view(np.uint32)[KIND] = GLYPH if quarters else BITMAP_GLYPH
        self.overflowed |= bool(ink and not region)


def _raster_quarters(sizes_px: np.ndarray) -> np.ndarray:
    """In steps that cannot be seen, so that text whose size is animated reuses glyphs."""
    quarters = 4 * np.fmin(np.fmax(sizes_px, 1), RASTER_PX_MAX)
    steps = np.ldexp(1.0, np.frexp(quarters)[1] - 7).clip(1)
    rounded: np.ndarray = (np.round(quarters / steps) * steps).astype(np.int64)
    return rounded
