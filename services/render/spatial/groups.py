"""Bind groups, each of which is kept for as long as all that it binds."""

from dataclasses import dataclass
from functools import partial
from typing import Any
from weakref import ref

from tickwork.services.render.gpu import Buffer
from tickwork.services.render.spatial.programs import Program

Resources = dict[str, Any]


@dataclass(frozen=True)
class Span:
    """A part of a buffer, which can be bound as a whole one can."""

    buffer: Buffer
    offset: int
    size: int


class Groups:
    def __init__(self, device: Any, shared: Resources) -> None:
        self._device, self._shared = device, shared
        # By the ids of a program and of its resources, which a key must not keep alive.
        self._kept: dict[tuple[int, ...], tuple[Any, list[ref[Any]]]] = {}

    def get(self, program: Program, own: Resources, view: Resources) -> Any:
        """Each name is looked for in `own`, then in `view`, and then among the shared.

        `x_out` is bound to `x` unless it is given, for a shader that writes what others read.
        """
        shared = self._shared
        bound = [
            own.get(name) or view.get(name) or shared.get(name) or self._read(name, own, view)
            for name in program.names
        ]
        key = id(program), *map(id, bound)
        if (kept := self._kept.get(key)) is None:
            watches = [ref(each, partial(self._kept.pop, key)) for each in (program, *bound)]
            kept = self._kept[key] = self._bind(program, bound), watches
        return kept[0]

    def _read(self, written: str, own: Resources, view: Resources) -> Any:
        name = written.removesuffix("_out")
        return own.get(name) or view.get(name) or self._shared[name]

    def _bind(self, program: Program, bound: list[Any]) -> Any:
        entries = [
            {"binding": index, "resource": vars(each) if isinstance(each, Span) else each}
            for index, each in enumerate(bound)
        ]
        return self._device.create_bind_group(layout=program.layout, entries=entries)
