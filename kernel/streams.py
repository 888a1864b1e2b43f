"""Random numbers: named streams whose positions are state, and draws found by address."""

import operator
from collections.abc import Sequence
from hashlib import blake2b
from typing import TYPE_CHECKING, Any

import numpy as np

from tickwork.kernel.entity import Entities, Entity
from tickwork.kernel.plain import pack, unpack
from tickwork.messages import draws
from tickwork.messages.distributions import Random

if TYPE_CHECKING:
    from tickwork.kernel.world import World


def random_at(seed: int, domain: str, address: Sequence[Any]) -> Random:
    key: Any = draws.stream_key(seed, f"@{domain}")
    for part in address:
        if isinstance(part, Entity | Entities):
            part = part.id if isinstance(part, Entity) else part.ids
        if isinstance(part, np.ndarray) and part.ndim and part.dtype.kind in "iu":
            key = draws.draw(key, part.astype(np.uint64))
        else:
            key = draws.draw(key, operator.index(part) & draws.MASK)
    return Random(key)


class _Stream(Random):
    def __init__(self, world: "World", name: str) -> None:
        super().__init__(world.streams.key_of(name))
        self._world, self._name = world, name

    def _advance(self, count: int) -> int:
        self._world.check_writable("draw on a random stream (`random_at` is allowed)")
        return self._world.streams.advance(self._name, count)


class Streams:
    def __init__(self, world: "World") -> None:
        self._world = world
        self._streams: dict[str, Random] = {}
        # A stream that was never drawn on is not here, so asking for one leaves no trace.
        self.positions: dict[str, int] = {}
        # A client has no seed, and is told the keys of the streams that are shared.
        self.told_keys: dict[str, int] = {}

    def key_of(self, name: str) -> int:
        if name not in self._world.blueprint.shared_streams:
            return draws.stream_key(self._world.seed, name)
        # The usual hash could be run backwards to the seed, and so to every other stream.
        digest = blake2b(pack([self._world.seed, name]), digest_size=8).digest()
        return self.told_keys.get(name, int.from_bytes(digest, "little"))

    def named(self, name: str) -> Random:
        if name not in self._streams:
            self._streams[name] = _Stream(self._world, name)
        return self._streams[name]

    def advance(self, name: str, count: int) -> int:
        start = self.positions.get(name, 0)
        if count:
            self.positions[name] = (start + count) % 2**63
        return start

    def save(self) -> bytes:
        told = sorted(self.told_keys.items())
        return pack([self._world.seed, sorted(self.positions.items()), *told])

    def load(self, data: bytes) -> None:
        seed, positions, *told = unpack(data)
        self.positions = dict(positions)
        if seed != self._world.seed or dict(told) != self.told_keys:
            self._world.seed, self.told_keys = seed, dict(told)
            for name, stream in self._streams.items():
                stream.key = self.key_of(name)
