"""Where a line may end: the common rules of Unicode's line breaking (UAX #14)."""

import re
import unicodedata
from functools import lru_cache

# Each character is sorted into a class, written as one letter:
#   a letter   0 digit   W ideograph   _ space   z zero-width space   g glue   m mark   j joiner
#   ( opens    ) closes  . stop        ! ends a phrase   - hyphen   d dash or soft hyphen
#   " quote    $ before a number       / slash           < > open and close among ideographs
_CLASSES = {
    character: kind
    for kind, characters in {
        "_": " \u3000",
        "z": "\u200b",
        "g": "\u00a0\u2007\u2011\u202f\u2060\ufeff",
        "j": "\u200d",
        "-": "-",
        "d": "\u00ad\u2010\u2012\u2013\u2014\u058a\u05be\u0964\u0965\u0f0b\u2002\u2003\u2009|",
        ".": ".,:;%\u00b0\u060c\u061b",
        "/": "/",
        '"': "\"'",
        "(": "\u00a1\u00bf\u201e\u201a",
        "$": "$+\u00a3\u00a5\u20ac\uffe5\uff04",
        "!": "!?\u061f\u2026\u2025\u3001\u3002\uff0c\uff0e\uff1a\uff1b\uff01\uff1f\uff05"
        "\uff61\uff64\u30fb\u30fc\u301c\uff5e\u3005\u303b\u309d\u309e\u30fd\u30fe"
        "ぁぃぅぇぉっゃゅょゎゕゖァィゥェォッャュョヮヵヶ",
    }.items()
    for character in characters
}
_CATEGORIES = {
    "Mn": "m", "Mc": "m", "Me": "m", "Cf": "m", "Nd": "0", "Ps": "(", "Pe": ")", "Pi": '"',
    "Pf": '"',
}  # fmt: skip
_BREAK = re.compile(
    r"""
      (?<=z)(?![_z])
    | (?<=_)(?![_z)>.!/])
    | (?<=-)(?<!_-)(?<!^-)(?=[aW(<]) | (?<=/)(?=[aW(<]) | (?<=[d!])(?=[a0W(<$])
    | (?<=[W>])(?=[a0W(<$]) | (?<=[a0.)])(?=[W<])
    """,
    re.VERBOSE,
)
_SKIN_TONES = range(0x1F3FB, 0x1F400)


@lru_cache(maxsize=8192)
def _class_of(character: str) -> str:
    if character in _CLASSES:
        return _CLASSES[character]
    if ord(character) in _SKIN_TONES:
        return "m"
    kind = _CATEGORIES.get(unicodedata.category(character), "a")
    if unicodedata.east_asian_width(character) in "WFH":
        return {"a": "W", "0": "W", "(": "<", ")": ">"}.get(kind, kind)
    return kind


def break_points(text: str) -> list[int]:
    """The indices that a line may start at, other than 0."""
    starts = letter_starts(text)
    classes = "".join([_class_of(text[start]) for start in starts])
    return [
        starts[found.start()] for found in _BREAK.finditer(classes) if found.end() < len(starts)
    ]


def letter_starts(text: str) -> list[int]:
    """Where each letter starts, with its marks and whatever is joined to it."""
    return [found.start() for found in re.finditer(r".(?:m|jW?)*", classes_of(text))]


def classes_of(text: str) -> str:
    return text.translate({ord(each): _class_of(each) for each in set(text)})


def last_break(classes: str, start: int, end: int) -> int | None:
    """The last end for a line, past `start` and up to `end`, in a text with no marks or joiners."""
    for index in range(end, start, -1):
        if index == len(classes) or _BREAK.match(classes, index):
            return index
    return None
