"""The difference between two trees of what msgpack takes.

It is hashed with the world, so it cannot be left to a compressor whose output may change.
"""

from typing import Any

import msgpack
import numpy as np

# A delta is a list that starts with one of these.
_WHOLE, _ITEMS, _SPLICE, _BYTES = range(4)
_COMPARED_BYTES_MIN = 32


def pack(tree: Any) -> bytes:
    return bytes(msgpack.packb(tree, unicode_errors="surrogatepass"))


def unpack(data: bytes) -> Any:
    return msgpack.unpackb(data, unicode_errors="surrogatepass")


def delta(base: Any, target: Any) -> list[Any]:
    """What `patched` needs to make `target` from `base`."""
    kind = type(base) if type(base) is type(target) else None
    if kind is bytes and len(base) == len(target) >= _COMPARED_BYTES_MIN:
        old, new = np.frombuffer(base, np.uint8), np.frombuffer(target, np.uint8)
        places = np.flatnonzero(old != new)
        if 5 * len(places) < len(target):
            return [_BYTES, places.astype("<u4").tobytes(), new[places].tobytes()]
    elif kind is list and len(base) != len(target):
        return _splice(base, target)
    elif kind is list or (kind is dict and list(base) == list(target)):
        keys = [
            k for k in (range(len(base)) if kind is list else base) if not _same(base[k], target[k])
        ]
        if kind is list and 2 * len(keys) > len(base) > 8:  # as when a queue moves along
            return [_WHOLE, target]
        return [_ITEMS, keys, [delta(base[key], target[key]) for key in keys]]
    return [_WHOLE, target]


def patched(base: Any, change: list[Any]) -> Any:
    kind, *parts = change
    if kind == _WHOLE:
        return parts[0]
    if kind == _SPLICE:
        head, tail, middle = parts
        return base[:head] + middle + base[len(base) - tail :]
    if kind == _BYTES:
        data = np.frombuffer(base, np.uint8).copy()
        data[np.frombuffer(parts[0], "<u4")] = np.frombuffer(parts[1], np.uint8)
        return data.tobytes()
    made = base.copy()
    for key, inner in zip(*parts, strict=True):
        made[key] = patched(base[key], inner)
    return made


def _splice(base: list[Any], target: list[Any]) -> list[Any]:
    shorter = min(len(base), len(target))
    if _same(base[:shorter], target[:shorter]):  # a list that only grows, however long it is
        return [_SPLICE, shorter, 0, target[shorter:]]
    head = next(at for at in range(shorter) if not _same(base[at], target[at]))
    room = shorter - head
    tail = next((at for at in range(room) if not _same(base[~at], target[~at])), room)
    return [_SPLICE, head, tail, target[head : len(target) - tail]]


def _same(a: Any, b: Any) -> bool:
    """Unlike `==`, it tells 1 from 1.0 and True, and 0.0 from -0.0."""
    if type(a) is not type(b):
        return False
    return bool(a == b) if type(a) in (bytes, str, int) else pack(a) == pack(b)
