"""What passes between the host and the compute service. Arrays go by key, and each goes once."""

from collections.abc import Mapping
from functools import cache

import numpy as np
from msgspec import Struct

from tickwork.messages.compute import Argument, Data, Job, Launch, Output, Result, output_key

# An array is cut into pieces of this size, so that a result of any size fits the kernel's limit.
PIECE_BYTES = 16 * 2**20


class Task(Struct, frozen=True):
    """A job, with each array as its key. It waits until the service holds them all."""

    key: bytes
    source: str
    file: str
    kernel: str
    launch: Launch
    arguments: list[bool | int | float | bytes]
    due: int

    def arrays(self) -> list[bytes]:
        return [argument for argument in self.arguments if isinstance(argument, bytes)]


class Piece(Struct, frozen=True):
    """Bytes of the array `key`, which follow those of any earlier piece."""

    key: bytes
    data: np.ndarray

    @classmethod
    def of(cls, key: bytes, data: bytes | memoryview) -> "Piece":
        return cls(key, np.frombuffer(data, np.uint8))


class Done(Struct, frozen=True, omit_defaults=True):
    """A task has ended. Its `outputs` arrays came in this message or before it."""

    key: bytes
    outputs: int = 0
    fault: str = ""


@cache
def reuse_freed_pages() -> None:
    """Call before large arrays come and go, so that each does not fault its pages in anew.

    glibc hands free memory back to the system once there is twice the largest mapped block that
    was ever freed, counting blocks under 32 MiB. This one is never touched, so it costs nothing.
    """
    bytes(31 * 2**20)


def task_of(job: Job, held: Mapping[int, bytes] = {}) -> Task:
    """`held` has other keys to use, by the identity of the bytes."""
    arguments = [_named(argument, held) for argument in job.arguments]
    return Task(job.key, job.source, job.file, job.kernel, job.launch, arguments, job.due)


def _named(argument: Argument, held: Mapping[int, bytes]) -> bool | int | float | bytes:
    if isinstance(argument, Output):
        return output_key(argument.job, argument.index)
    return held.get(id(argument.data), argument.key) if isinstance(argument, Data) else argument


def arrays_of(task: Task, job: Job, results: Mapping[bytes, Result]) -> dict[bytes, bytes]:
    """By the task's keys, those that are known. The others are outputs of unfinished jobs."""
    arrays = {}
    for key, each in zip(task.arguments, job.arguments, strict=True):
        if isinstance(key, bytes) and isinstance(each, Data):
            arrays[key] = each.data
        elif isinstance(key, bytes) and isinstance(each, Output):
            outputs = results[each.job].outputs if each.job in results else ()
            if each.index < len(outputs):
                arrays[key] = outputs[each.index]
    return arrays


def inherited_fault(job: Job, results: Mapping[bytes, Result]) -> Result | None:
    """The result of a job that would read what a failed one was to write."""
    for each in job.arguments:
        if isinstance(each, Output) and (earlier := results.get(each.job)) and earlier.fault:
            return Result(job.key, fault=earlier.fault)
    return None
