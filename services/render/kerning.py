"""Pair kerning from a font's GPOS table.

FreeType reads only the older `kern` table, which the default font does not have. The layouts here
are those of the OpenType specification's "Glyph Positioning Table".
"""

from struct import unpack_from

_PAIR_ADJUSTMENT = 2
_EXTENSION = 9
_X_ADVANCE = 4


class Kerning:
    def __init__(self, font: bytes) -> None:
        self._font = font
        self._glyph_maps: dict[int, dict[int, int]] = {}
        self._lookups: list[list[int]] = []
        for record in range(12, 12 + 16 * self._word(4), 16):
            tag, _, start = unpack_from(">4sII", font, record)
            if tag == b"GPOS":
                self._lookups = self._kern_lookups(start)

    def between(self, left: int, right: int) -> int:
        """What to add to the advance from one glyph to the next, in font units."""
        total = 0
        for subtables in self._lookups:
            found = (self._adjustment(subtable, left, right) for subtable in subtables)
            total += next((value for value in found if value is not None), 0)
        return total

    def _word(self, at: int) -> int:
        return self._font[at] << 8 | self._font[at + 1]

    def _list(self, at: int, words_each: int = 1) -> tuple[int, ...]:
        """The words that follow the count at `at`."""
        return unpack_from(f">{self._word(at) * words_each}H", self._font, at + 2)

    def _kern_lookups(self, table: int) -> list[list[int]]:
        features, lookups = table + self._word(table + 6), table + self._word(table + 8)
        wanted: set[int] = set()
        for record in range(features + 2, features + 2 + 6 * self._word(features), 6):
            if self._font[record : record + 4] == b"kern":
                wanted.update(self._list(features + self._word(record + 4) + 2))
        offsets = self._list(lookups)
        return [self._pair_subtables(lookups + offsets[index]) for index in sorted(wanted)]

    def _pair_subtables(self, lookup: int) -> list[int]:
        subtables = []
        for offset in self._list(lookup + 4):
            kind, start = self._word(lookup), lookup + offset
            if kind == _EXTENSION:
                kind, further = unpack_from(">HI", self._font, start + 2)
                start += further
            # Left-to-right kerning changes the first glyph's advance and nothing else.
            formats = self._word(start + 4), self._word(start + 6)
            if kind == _PAIR_ADJUSTMENT and formats == (_X_ADVANCE, 0):
                subtables.append(start)
        return subtables

    def _adjustment(self, subtable: int, left: int, right: int) -> int | None:
        covered = self._coverage(subtable + self._word(subtable + 2)).get(left)
        if covered is None:
            return None
        if self._word(subtable) == 1:
            pairs = self._list(subtable + self._word(subtable + 10 + 2 * covered), 2)
            word = dict(zip(pairs[::2], pairs[1::2], strict=True)).get(right)
        else:
            row = self._classes(subtable + self._word(subtable + 8)).get(left, 0)
            column = self._classes(subtable + self._word(subtable + 10)).get(right, 0)
            word = self._word(subtable + 16 + 2 * (row * self._word(subtable + 14) + column))
        return None if word is None else (word ^ 0x8000) - 0x8000

    def _coverage(self, at: int) -> dict[int, int]:
        """Glyph to its place among those that a subtable covers."""
        if at not in self._glyph_maps:
            glyphs = self._list(at + 2) if self._word(at) == 1 else self._ranges(at + 2)
            self._glyph_maps[at] = {glyph: place for place, glyph in enumerate(glyphs)}
        return self._glyph_maps[at]

    def _classes(self, at: int) -> dict[int, int]:
        if at not in self._glyph_maps:
            if self._word(at) == 1:
                self._glyph_maps[at] = dict(enumerate(self._list(at + 4), self._word(at + 2)))
            else:
                self._glyph_maps[at] = self._ranges(at + 2)
        return self._glyph_maps[at]

    def _ranges(self, at: int) -> dict[int, int]:
        words = self._list(at, 3)
        ranges = zip(words[::3], words[1::3], words[2::3], strict=True)
        return {glyph: value for first, last, value in ranges for glyph in range(first, last + 1)}
