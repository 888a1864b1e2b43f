"""What a generator keeps between frames. It names nothing by its place in the library, so that
a save plays on with other mods. Saves hold these: add fields only at the end, with defaults.
"""

import msgspec

from tickwork.kernel.errors import WorldError


class Waiting(msgspec.Struct, array_like=True):
    """A delayed enemy, whole, since its frame may be gone by the time that it is due."""

    frame: str
    frame_x: float
    tag: str
    x: float
    y: float
    delay: float
    # The generator's age at which it comes, once its frame is in view.
    due_age: int | None = None


class Memory(msgspec.Struct, array_like=True):
    random: int
    # Whether no frame is to follow.
    is_spent: bool = False
    # The next of a fixed level's listed frames.
    place: int = 0
    serial: int = 0
    recent: bytes = b""
    last_tags: tuple[str, ...] = ()
    waiting: list[Waiting] = []


encode = msgspec.msgpack.Encoder().encode
_DECODER = msgspec.msgpack.Decoder(Memory)


def decode(data: bytes) -> Memory:
    try:
        return _DECODER.decode(data)
    except msgspec.DecodeError:
        raise WorldError("WorldGen.memory is the engine's, and has been overwritten") from None
