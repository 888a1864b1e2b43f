"""What the user did at the window."""

from typing import Annotated, Literal

from msgspec import Meta, Struct

Count = Annotated[int, Meta(ge=0, le=2**62)]


class WindowEvent(Struct, frozen=True, array_like=True):
    """A key went down or up, or the window lost the focus (with `key` empty)."""

    what: Literal["down", "up", "blur"]
    key: str
    at_ns: Count
