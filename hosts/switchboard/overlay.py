"""What the host itself draws over a game: a fault, a passing notice, a replay's progress."""

import textwrap

from tickwork.hosts.authoring.screen import Screen
from tickwork.messages.drawing import AnyShape

Size = tuple[int, int]
# Sizes are given for a picture this high, and scaled to the game's.
_HEIGHT = 360
# The default font's mean width and line height, in ems.
_LETTER_EMS, _LINE_EMS = 0.5, 1.3


def _unit(size: Size) -> float:
    return min(size[1] / _HEIGHT, size[0] / _HEIGHT)


def fault_panel(size: Size, cause: str) -> list[AnyShape]:
    screen, unit = Screen(size), _unit(size)
    margin, text_size = 16 * unit, 13 * unit
    columns = int((size[0] - 2 * margin) / (text_size * _LETTER_EMS))
    rows = int((size[1] - 5 * margin) / (text_size * _LINE_EMS))
    lines = [
        wrapped
        for line in cause.expandtabs(2).splitlines()[-200:]
        if line.strip(" ^~")  # Python's markers would not line up in this font
        for wrapped in textwrap.wrap(line[:2000], columns, subsequent_indent="      ")
    ]
    if len(lines) > rows:  # Lua says what went wrong first, and Python last
        lines = [*lines[: rows // 3], "...", *lines[rows // 3 + 1 - rows :]]
    screen.rect((0, 0), size, "#1b0a0ee8")
    screen.text("The game is held. Mend the file to go on.", (margin, margin), 18 * unit, "#ff8a8a")
    screen.text("\n".join(lines)[:8000], (margin, 3 * margin), text_size)
    return screen.shapes


def notice(size: Size, text: str) -> list[AnyShape]:
    screen, unit = Screen(size), _unit(size)
    lines = textwrap.wrap(text, int(size[0] / (14 * unit * _LETTER_EMS)) - 4, max_lines=4)
    height = (len(lines) * 14 * _LINE_EMS + 10) * unit
    screen.rect((0, size[1]), (size[0], height), "#000000c0", "bottom_left")
    screen.text("\n".join(lines), (8 * unit, size[1] - 5 * unit), 14 * unit, anchor="bottom_left")
    return screen.shapes


def banner(size: Size, text: str) -> list[AnyShape]:
    screen, unit = Screen(size), _unit(size)
    width = (len(text) * 16 * _LETTER_EMS + 24) * unit
    screen.rect((size[0] / 2, size[1] / 4), (width, 32 * unit), "#000000c0", "center")
    screen.text(text, (size[0] / 2, size[1] / 4), 16 * unit, anchor="center")
    return screen.shapes


def progress(size: Size, share: float, text: str) -> list[AnyShape]:
    screen, unit = Screen(size), _unit(size)
    screen.rect((0, size[1]), (size[0] * share, 3 * unit), "gold", "bottom_left")
    return notice(size, text) + screen.shapes
