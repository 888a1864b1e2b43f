"""A world's singleton states."""

from contextlib import suppress
from typing import TYPE_CHECKING, Any

import msgpack

from tickwork.kernel.component import State
from tickwork.kernel.errors import WorldError
from tickwork.kernel.exact import Reader, Unsaveable, Writer

if TYPE_CHECKING:
    from tickwork.kernel.world import World


class States:
    def __init__(self, world: "World") -> None:
        self._world = world
        self.objects: dict[type[State], Any] = {}
        # Whether any was handed out since they were last saved.
        self.touched = False

    def get(self, state: type[State]) -> Any:
        found, self.touched = self.objects.get(state), True
        if found is None:
            if not (isinstance(state, type) and issubclass(state, State)):
                raise WorldError(f"{state!r} is not a state class. Derive one from tw.State.")
            try:
                found = state()
            except TypeError as error:
                raise WorldError(f"every field of a state needs a default: {error}") from None
            if not self._world.read_only:
                self._world.blueprint.name_of(state)
                self.objects[state] = found
        return found

    def save(self, one_nan: bool = False) -> bytes:
        """`one_nan` is for the hash, and makes those in arrays all alike."""
        writer, self.touched = Writer(self._world, one_nan), False
        saved = {}
        for name, state in sorted((kind.__name__, kind) for kind in self.objects):
            try:
                saved[name] = writer.write(self.objects[state], 0)
            except Unsaveable as failure:
                raise WorldError(f"{name}{failure.path[:200]}: {failure.cause}.") from None
        return bytes(msgpack.packb(saved, unicode_errors="surrogatepass"))

    def load(self, data: bytes) -> None:
        """The state objects stay the same ones, so whoever holds one sees the change."""
        reader = Reader(self._world)
        objects = {}
        for name, saved in msgpack.unpackb(data, unicode_errors="surrogatepass").items():
            state = self._world.blueprint.type_named(name)
            objects[state] = reader.read(saved, self.objects.get(state))
        for made, fields in reader.assignments:
            vars(made).clear()
            vars(made).update(fields)
        self.objects = objects

    def return_to(self, data: bytes) -> bool:
        """Load `data` if the states have changed since it was saved, and say whether they had."""
        with suppress(WorldError):
            if self.save() == data:
                return False
        self.load(data)
        return True
