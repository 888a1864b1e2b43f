"""A span as plain data. It is apart from `spans`, since the kernel may import no clock."""

from typing import Literal

from msgspec import Struct

Notes = dict[str, int | float | str]
# A stretch of time, a moment, the values of a counter, and the two ends of an arrow.
Shape = Literal["span", "mark", "counter", "from", "to"]


class Span(Struct, array_like=True, gc=False):
    name: str
    category: str
    began_ns: int
    ended_ns: int
    thread: int
    notes: Notes | None = None
    shape: Shape = "span"
    # The same at both ends of an arrow.
    arrow: int = 0
