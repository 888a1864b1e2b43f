"""What the world keeps of a dispatch until it lands: enough to make its jobs again."""

from collections.abc import Collection, Iterator, Mapping
from functools import lru_cache

import msgspec
from msgspec import Struct
from msgspec.structs import replace

from tickwork.kernel.systems.compute.stored import JOBS_MAX
from tickwork.messages.compute import Launch, Output, key_of

encode = msgspec.msgpack.Encoder().encode
# An array: the key of bytes that the world keeps, or what a pending job will write.
Source = bytes | Output
Argument = bool | int | float | Source


class Step(Struct, frozen=True, array_like=True):
    """A job, with keys in place of its source and its arrays."""

    key: bytes
    source: bytes
    file: str
    kernel: str
    launch: Launch
    arguments: tuple[Argument, ...]
    output_bytes: tuple[int, ...]


class BufferWrite(Struct, frozen=True, array_like=True):
    output: int
    buffer: int


class ColumnWrite(Struct, frozen=True, array_like=True):
    output: int
    argument: int
    # As "Pos.x"; the dtype that the kernel sees it in; and the elements in a row.
    field: str
    dtype: str
    width: int
    # The key of what the column held, and how many pending writes were laid over that.
    base: bytes
    depth: int


class Query(Struct, frozen=True, array_like=True):
    """The entities whose columns a ticket writes. `ids` is the key of their ids, row by row."""

    having: tuple[str, ...]
    without: tuple[str, ...]
    ids: bytes


class Pending(Struct, frozen=True, array_like=True):
    entity: int
    issued: int
    due: int
    # The pending tickets whose results it reads.
    after: tuple[int, ...]
    # The last is the kernel that was dispatched. Those before it make its arguments.
    steps: tuple[Step, ...]
    buffers: tuple[BufferWrite, ...]
    columns: tuple[ColumnWrite, ...]
    query: Query | None
    # The name and packed data of what is emitted as it lands.
    event: tuple[str, bytes] | None

    @property
    def main(self) -> Step:
        return self.steps[-1]

    def inputs(self) -> Iterator[bytes]:
        """The keys of all the bytes that it needs kept."""
        if self.query:
            yield self.query.ids
        for step in self.steps:
            yield step.source
            yield from [each for each in step.arguments if type(each) is bytes]

    def outliving(self, tickets: Collection[int], keys: Mapping[Argument, bytes]) -> "Pending":
        """As it is once those have landed, and the world keeps their outputs under `keys`."""
        steps = [
            replace(step, arguments=tuple([keys.get(each, each) for each in step.arguments]))
            for step in self.steps
        ]
        after = [each for each in self.after if each not in tickets]
        return replace(self, after=tuple(after), steps=tuple(steps))


decode = lru_cache(2 * JOBS_MAX)(msgspec.msgpack.Decoder(Pending).decode)


def table_of(key: bytes) -> int:
    return int.from_bytes(key[:8]) >> 1


def step_of(
    source: bytes,
    file: str,
    kernel: str,
    launch: Launch,
    arguments: tuple[Argument, ...],
    output_bytes: tuple[int, ...],
) -> Step:
    made_from = (source, file, kernel, launch, arguments)
    return Step(key_of(encode(made_from)), *made_from, output_bytes)
