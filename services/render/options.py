"""The renderer's `options` table in a profile."""

from typing import Annotated, Any, Literal

import msgspec

from tickwork.messages.errors import ContentError, suggest

_EXPECTED = {
    "target": 'Use "window" or "offscreen".',
    "screenshot": "Give the path of a PNG file to write.",
    "vsync": "Use true or false.",
}


class Options(msgspec.Struct, frozen=True):
    target: Literal["window", "offscreen"] = "window"
    screenshot: Annotated[str, msgspec.Meta(pattern=r"\A[^\x00]+\Z")] | None = None
    vsync: bool = True


def parse_options(table: dict[str, Any]) -> Options:
    for name, value in table.items():
        if name not in _EXPECTED:
            raise ContentError(f"render: there is no option {name!r}. {suggest(name, _EXPECTED)}")
        try:
            msgspec.convert({name: value}, Options)
        except msgspec.ValidationError:
            raise ContentError(
                f"render: the option {name!r} cannot be {value!r}. {_EXPECTED[name]}"
            ) from None
    return msgspec.convert(table, Options)
