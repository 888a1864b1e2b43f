"""Bind groups, each of which is kept for as long as all that it binds."""

from collections import UserDict
from dataclasses import dataclass
from functools import partial
from itertools import count
from typing import Any
from weakref import ref

from tickwork.services.render.gpu import Buffer
from tickwork.services.render.spatial.programs import Program

Resources = dict[str, Any]
_VERSIONS = count()


@dataclass(frozen=True)
class Span:
    """A part of a buffer, which can be bound as a whole one can."""

    buffer: Buffer
    offset: int
    size: int


class Named(UserDict[str, Any]):
    """Resources that outlast a picture. Each change gives them a version that none has had."""

    version = -1

    def __setitem__(self, name: str, resource: Any) -> None:
        if self.data.get(name) is not resource:
            self.data[name], self.version = resource, next(_VERSIONS)

    def __delitem__(self, name: str) -> None:
        del self.data[name]
        self.version = next(_VERSIONS)

    def __ior__(self, other: Any) -> "Named":  # type: ignore[misc, override]
        self.update(other)
        return self


class Groups:
    def __init__(self, device: Any, shared: Named) -> None:
        self._device, self._shared = device, shared
        # By the ids of a program and of its resources, which a key must not keep alive.
        self._kept: dict[tuple[int, ...], tuple[Any, list[ref[Any]]]] = {}
        # The same groups by what was asked, which spares most pictures a thousand look-ups.
        self._answers: dict[tuple[Any, ...], Any] = {}

    def get(self, program: Program, own: Resources, view: Named) -> Any:
        """Each name is looked for in `own`, then in `view`, and then among the shared.

        `x_out` is bound to `x` unless it is given, for a shader that writes what others read.
        """
        asked = id(program), self._shared.version, view.version, *own, *map(id, own.values())
        if (group := self._answers.get(asked)) is None:
            group = self._answers[asked] = self._find(program, own, view.data)
        return group

    def _find(self, program: Program, own: Resources, view: Resources) -> Any:
        shared = self._shared.data
        bound = [
            own.get(name) or view.get(name) or shared.get(name) or self._read(name, own, view)
            for name in program.names
        ]
        key = id(program), *map(id, bound)
        if (kept := self._kept.get(key)) is None:
            watches = [ref(each, partial(self._drop, key)) for each in (program, *bound)]
            kept = self._kept[key] = self._bind(program, bound), watches
        return kept[0]

    def _drop(self, key: tuple[int, ...], _gone: object) -> None:
        self._kept.pop(key, None)
        self._answers.clear()

    def _read(self, written: str, own: Resources, view: Resources) -> Any:
        name = written.removesuffix("_out")
        return own.get(name) or view.get(name) or self._shared[name]

    def _bind(self, program: Program, bound: list[Any]) -> Any:
        entries = [
            {"binding": index, "resource": vars(each) if isinstance(each, Span) else each}
            for index, each in enumerate(bound)
        ]
        return self._device.create_bind_group(layout=program.layout, entries=entries)
