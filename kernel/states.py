"""A world's singleton states."""

from contextlib import suppress
from typing import TYPE_CHECKING, Any

from tickwork.kernel.component import State
from tickwork.kernel.errors import WorldError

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
        self.touched = False
        return self._world.blueprint.forms.saved_states(self.objects, self._world, one_nan)

    def load(self, data: bytes) -> None:
        """The state objects stay the same ones, so whoever holds one sees the change."""
        self.objects = self._world.blueprint.forms.loaded_states(data, self.objects, self._world)

    def return_to(self, data: bytes) -> bool:
        """Load `data` if the states have changed since it was saved, and say whether they had."""
        with suppress(WorldError):
            if self.save() == data:
                return False
        self.load(data)
        return True
