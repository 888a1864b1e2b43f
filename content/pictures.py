"""Naming a part of an image, without decoding it."""

from typing import NamedTuple


class Color(NamedTuple):
    red: int
    green: int
    blue: int
    alpha: int = 255


class Rect(NamedTuple):
    x: float
    y: float
    width: float
    height: float


class Picture(NamedTuple):
    """`image` is a path in the game's folder. Pixels of `color_key` are to be left out."""

    image: str
    rect: Rect
    color_key: Color | None = None
